import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("recommender", "0047_offers"),
    ]

    operations = [
        migrations.CreateModel(
            name="PassedViewing",
            fields=[
                (
                    "viewing",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="passed",
                        serialize=False,
                        to="recommender.viewing",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="WeeklyMail",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "address",
                    models.EmailField(
                        blank=True,
                        help_text="The one that they confirmed. Empty while it is off.",
                        max_length=254,
                    ),
                ),
                ("stop_secret", models.CharField(max_length=40, unique=True)),
                ("link_address", models.EmailField(blank=True, max_length=254)),
                ("link_digest", models.CharField(blank=True, db_index=True, max_length=64)),
                ("link_expires_at", models.DateTimeField(null=True)),
                (
                    "covered_until",
                    models.DateTimeField(help_text="No news from before this is mailed.", null=True),
                ),
                (
                    "told_film_ids",
                    models.JSONField(default=list, help_text="Those that the latest mails named as news."),
                ),
                ("retry_at", models.DateTimeField(null=True)),
            ],
        ),
        # The default comes second, so that the films which are here already do not count as new.
        migrations.AddField(
            model_name="film", name="catalogued_at", field=models.DateTimeField(editable=False, null=True)
        ),
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(
                    model_name="film",
                    name="catalogued_at",
                    field=models.DateTimeField(default=django.utils.timezone.now, editable=False, null=True),
                )
            ]
        ),
        migrations.AddField(
            model_name="libraryitem",
            name="arrived_at",
            field=models.DateTimeField(help_text="Null unless a sync saw its film come.", null=True),
        ),
        migrations.AddField(
            model_name="libraryitem",
            name="awaited_as",
            field=models.CharField(
                blank=True,
                choices=[("request", "Request"), ("watchlist", "Watchlist")],
                help_text="When it came.",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="syncrecord",
            name="gone",
            field=models.JSONField(default=dict, help_text="The day when each film lately left the library."),
        ),
        migrations.AddField(
            model_name="user",
            name="news_read_until",
            field=models.DateTimeField(editable=False, help_text="They put that news away.", null=True),
        ),
        migrations.AddIndex(
            model_name="libraryitem",
            index=models.Index(fields=["user", "arrived_at"], name="items_by_arrival"),
        ),
    ]

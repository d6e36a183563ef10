import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("recommender", "0031_tags_and_vectors"),
    ]

    operations = [
        migrations.AddField(
            model_name="group",
            name="watchlist_sharers",
            field=models.ManyToManyField(related_name="+", to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name="importrow",
            name="viewing",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="statement",
            name="viewing",
            field=models.JSONField(null=True),
        ),
        migrations.AlterField(
            model_name="statement",
            name="kind",
            field=models.CharField(
                choices=[
                    ("rated", "Rated"),
                    ("seen", "Seen"),
                    ("watchlist", "Watchlist"),
                    ("dismissed", "Dismissed"),
                    ("liked", "Liked"),
                    ("diary", "Diary"),
                    ("added", "Added the film by hand"),
                ],
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="Viewing",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("watched_on", models.DateField(null=True)),
                ("turn", models.PositiveIntegerField(default=0)),
                ("note", models.TextField(blank=True)),
                ("is_rewatch", models.BooleanField(default=False)),
                (
                    "stars",
                    models.FloatField(
                        help_text="Those that an imported diary gave it at the time.", null=True
                    ),
                ),
                (
                    "film",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="viewings",
                        to="recommender.film",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="viewings",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["user", "watched_on"], name="viewings_by_day")],
            },
        ),
    ]

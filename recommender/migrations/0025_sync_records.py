from typing import Any

from django.conf import settings
from django.db import migrations, models


def move_to_records(apps: Any, schema_editor: Any) -> None:
    records = apps.get_model("recommender", "SyncRecord").objects
    for connection in apps.get_model("recommender", "Connection").objects.all():
        if connection.taken or connection.playlist_id:
            records.create(
                user_id=connection.user_id,
                service=connection.service,
                account=connection.account_id or connection.account_name,
                taken=connection.taken,
                playlist_id=connection.playlist_id,
            )


def replace_limited_hosts(apps: Any, schema_editor: Any) -> None:
    for group in apps.get_model("recommender", "Group").objects.filter(host__age_limit__isnull=False):
        able = group.members.through.objects.filter(group=group, user__is_active=True, user__age_limit=None)
        group.host_id = able.order_by("pk").values_list("user", flat=True).first()
        group.link = ""
        group.save(update_fields=["host", "link"])


class Migration(migrations.Migration):
    dependencies = [("recommender", "0024_films_as_claims")]

    operations = [
        migrations.CreateModel(
            name="SyncRecord",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "service",
                    models.CharField(
                        choices=[("server", "Media Server"), ("letterboxd", "Letterboxd")], max_length=10
                    ),
                ),
                ("account", models.CharField(help_text="Its id, or else its name.", max_length=300)),
                (
                    "taken",
                    models.JSONField(
                        default=dict, help_text="The stars, by digest, of each entry that was imported."
                    ),
                ),
                ("playlist_id", models.CharField(blank=True, max_length=100)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=models.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("user", "service", "account"), name="one_record_per_account"
                    )
                ]
            },
        ),
        migrations.RunPython(move_to_records, migrations.RunPython.noop),
        migrations.RemoveField(model_name="connection", name="taken"),
        migrations.RemoveField(model_name="connection", name="playlist_id"),
        migrations.AddField(
            model_name="connection",
            name="playlist_catalogue",
            field=models.CharField(blank=True, help_text="The catalogue's stamp then.", max_length=16),
        ),
        migrations.AddField(
            model_name="libraryitem",
            name="name",
            field=models.TextField(blank=True, help_text="Its title and year on the server."),
        ),
        migrations.RunPython(replace_limited_hosts, migrations.RunPython.noop),
    ]

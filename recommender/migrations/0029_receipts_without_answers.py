from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import migrations, models
from django.utils import timezone


def keep_shown(apps: Any, schema_editor: Any) -> None:
    """A page that showed a secret may still be open, and reloading it must not make another."""
    receipts = apps.get_model("recommender", "Receipt").objects.using(schema_editor.connection.alias)
    receipts.exclude(state__in=["shown", "erased"]).delete()
    receipts.update(state="shown", expires_at=timezone.now() + timedelta(seconds=settings.SESSION_COOKIE_AGE))


class Migration(migrations.Migration):
    dependencies = [("recommender", "0028_statements_that_replay")]

    operations = [
        migrations.RemoveField("receipt", "answer"),
        migrations.AddField("receipt", "location", models.TextField(blank=True)),
        migrations.AddField("receipt", "member_id", models.BigIntegerField(null=True)),
        migrations.AddField("receipt", "auth_hash", models.CharField(blank=True, max_length=64)),
        migrations.AlterField(
            "receipt",
            "state",
            models.CharField(
                choices=[("working", "Working"), ("redirected", "Redirected"), ("shown", "Shown")],
                max_length=10,
            ),
        ),
        migrations.RunPython(keep_shown, migrations.RunPython.noop),
    ]

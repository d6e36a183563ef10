from typing import Any

from django.db import migrations, models
from django.db.models import Q

ADDITION = 1


def find_exposed(apps: Any, schema_editor: Any) -> None:
    """The admin's log says whose account, password or email address plain staff chose."""
    entries = apps.get_model("admin", "LogEntry").objects.filter(
        Q(action_flag=ADDITION)
        | Q(change_message__icontains='"password"')
        | Q(change_message__icontains='"email address"'),
        content_type__app_label="recommender",
        content_type__model="user",
        user__is_superuser=False,
    )
    for user_id in set(entries.values_list("object_id", flat=True)):
        members = apps.get_model("recommender", "User").objects.filter(pk=user_id, is_superuser=False)
        members.update(is_exposed=True)


class Migration(migrations.Migration):
    dependencies = [
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("recommender", "0019_contact"),
    ]

    operations = [
        migrations.AddField(
            model_name="user",
            name="is_exposed",
            field=models.BooleanField(
                db_default=False, default=False, editable=False, help_text="Plain staff may have a way in."
            ),
        ),
        migrations.RunPython(find_exposed, migrations.RunPython.noop),
    ]

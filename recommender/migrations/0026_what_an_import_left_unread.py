from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("recommender", "0025_sync_records")]

    operations = [
        migrations.AddField(
            model_name="import",
            name="unread_columns",
            field=models.JSONField(default=list, help_text="Each `file`, with its unread `columns`."),
        ),
        migrations.AddField(
            model_name="import",
            name="unread_files",
            field=models.JSONField(default=list, help_text="The files and sheets that were left out."),
        ),
    ]

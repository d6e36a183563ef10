import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("recommender", "0029_receipts_without_answers"),
    ]

    operations = [
        migrations.AddField(
            model_name="change",
            name="dataset",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="recommender.dataset",
                verbose_name="private set",
            ),
        ),
        migrations.AddField(
            model_name="modelbuild",
            name="blend",
            field=models.JSONField(
                help_text="The weights of best-match, and the trial that found them.", null=True
            ),
        ),
        migrations.AddField(
            model_name="modelbuild",
            name="dataset",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="recommender.dataset",
                verbose_name="private set",
            ),
        ),
    ]

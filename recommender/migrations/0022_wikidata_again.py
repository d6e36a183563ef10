from typing import Any

from django.db import migrations, models
from django.utils import timezone


def ask_again(apps: Any, schema_editor: Any) -> None:
    """Stored posters, genres and series may be wrong, and the lists are now made in another way."""
    jobs = apps.get_model("recommender", "WikidataJob").objects
    jobs.exclude(kind__in=["item", "title"]).delete()
    jobs.filter(kind="item").update(due_at=timezone.now())
    jobs.update(failures=0)
    state = apps.get_model("recommender", "WikidataState").objects
    state.filter(failures__gt=0).update(failures=0, problem="", paused_until=timezone.now())
    state.update(planned_at=None)


class Migration(migrations.Migration):
    dependencies = [("recommender", "0021_clients_removals_and_loads")]

    operations = [
        migrations.AddField(
            model_name="wikidatastate",
            name="endpoint",
            field=models.CharField(
                blank=True, help_text="The query service that it moved to.", max_length=200
            ),
        ),
        migrations.AddField(
            model_name="wikidatastate",
            name="data_from",
            field=models.DateField(help_text="The date of the data in the last good reply.", null=True),
        ),
        migrations.AddField(
            model_name="wikidatastate",
            name="warned_at",
            field=models.DateTimeField(help_text="When the log last said that the data is old.", null=True),
        ),
        migrations.AlterField(
            model_name="wikidatajob",
            name="kind",
            field=models.CharField(
                choices=[
                    ("best_known", "Listing films of every year"),
                    ("period", "Listing new films"),
                    ("imdb", "Finding films by their IMDb ids"),
                    ("tmdb", "Finding films by their TMDB ids"),
                    ("title", "Looking up films that members miss"),
                    ("item", "Fetching films' details"),
                ],
                max_length=10,
            ),
        ),
        migrations.RunPython(ask_again, migrations.RunPython.noop),
    ]

from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import migrations, models

SOURCES = [
    ("staff", "Staff"),
    ("wikidata", "Wikidata and Wikipedia"),
    ("file", "A file of details"),
    ("movielens", "MovieLens"),
    ("sample", "The bundled sample"),
    ("library", "The media server"),
    ("published", "A client's published catalogue"),
    ("private", "A client's private catalogue"),
    ("added", "Whoever added it"),
    ("removed", "A source that has been removed"),
    ("hidden", "A client's catalogue, while it was published"),
]


def merges() -> Any:
    return models.PositiveSmallIntegerField(default=0, help_text="How often its film gave way in a merge.")


def between(least: Any, most: Any) -> Any:
    return {"blank": True, "null": True, "validators": [MinValueValidator(least), MaxValueValidator(most)]}


class Migration(migrations.Migration):
    dependencies = [("recommender", "0022_wikidata_again")]

    operations = [
        migrations.RemoveConstraint("description", "one_description_per_key"),
        migrations.RenameModel("Description", "FilmClaim"),
        migrations.RemoveField("filmclaim", "changed_at"),
        migrations.AddField("filmclaim", "merges", merges()),
        migrations.AlterField("filmclaim", "source", models.CharField(choices=SOURCES, max_length=10)),
        migrations.AlterField(
            "filmclaim", "film", models.ForeignKey("recommender.film", models.CASCADE, related_name="claims")
        ),
        migrations.AddConstraint(
            "filmclaim", models.UniqueConstraint(fields=("source", "key"), name="one_claim_per_key")
        ),
        migrations.AddField("filmsource", "merges", merges()),
        migrations.AddField(
            "filmsource",
            "facts",
            models.JSONField(default=dict, help_text="The set's claim: its title, year, genres and ids."),
        ),
        # Only the forms' checks change, so the table of films is not written again.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(
                    "film",
                    "age",
                    models.PositiveSmallIntegerField(
                        help_text="The youngest that it suits.", **between(0, 21)
                    ),
                ),
                migrations.AlterField(
                    "film",
                    "audience",
                    models.PositiveIntegerField(
                        help_text="How many have rated it elsewhere.", **between(0, 2**31 - 1)
                    ),
                ),
                migrations.AlterField(
                    "film",
                    "tmdb_id",
                    models.PositiveIntegerField(
                        db_index=True, verbose_name="TMDB id", **between(1, 2**31 - 1)
                    ),
                ),
            ]
        ),
    ]

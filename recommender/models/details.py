from django.db import models
from django.utils import timezone

from recommender.models.films import Film


class Description(models.Model):
    """What one source says about a film. The film's own columns hold the best that any source says."""

    class Source(models.TextChoices):
        """In order of authority."""

        STAFF = "staff"
        LIBRARY = "library", "The media server"
        WIKIDATA = "wikidata", "Wikidata and Wikipedia"
        FILE = "file", "A file of details"
        MOVIELENS = "movielens", "MovieLens"
        SAMPLE = "sample", "The bundled sample"

    # These sources bring films of their own. The others only describe a data set's.
    CATALOGUES = (Source.WIKIDATA, Source.FILE)

    film = models.ForeignKey(Film, models.CASCADE, related_name="descriptions")
    source = models.CharField(max_length=10, choices=Source)
    key = models.CharField(max_length=32, help_text="A digest of what the source calls the film.")
    values = models.JSONField(help_text="Facts and details. Only staff's can be empty, which means unknown.")
    changed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "key"], name="one_description_per_key")]

    def __str__(self) -> str:
        return f"Description {self.pk}"

from django.db import models

from recommender.models.films import Film


class Source(models.TextChoices):
    """Who says something about a film."""

    STAFF = "staff"
    WIKIDATA = "wikidata", "Wikidata and Wikipedia"
    FILE = "file", "A file of details"
    MOVIELENS = "movielens", "MovieLens"
    SAMPLE = "sample", "The bundled sample"
    LIBRARY = "library", "The media server"
    PUBLISHED = "published", "A client's published catalogue"
    PRIVATE = "private", "A client's private catalogue"
    ADDED = "added", "Whoever added it"
    REMOVED = "removed", "A source that has been removed"
    HIDDEN = "hidden", "A client's catalogue, while it was published"


class FilmClaim(models.Model):
    """What one source says about a film. A data set's claims are on its `FilmSource` rows instead."""

    film = models.ForeignKey(Film, models.CASCADE, related_name="claims")
    source = models.CharField(max_length=10, choices=Source)
    key = models.CharField(max_length=32, help_text="A digest of what the source calls the film.")
    values = models.JSONField(help_text="Facts and details. Only staff's can be empty, which means unknown.")
    merges = models.PositiveSmallIntegerField(default=0, help_text="How often its film gave way in a merge.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "key"], name="one_claim_per_key")]

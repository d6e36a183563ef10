from django.db import models
from django.utils import timezone

from recommender.models.fields import NameListField


def in_public(dataset: str) -> models.Q:
    """Rows whose data set, at this look-up path, is one that everyone gets the benefit of."""
    is_open = ~models.Q((f"{dataset}__kind", Dataset.Kind.CLIENT)) | models.Q(
        (f"{dataset}__is_published", True)
    )
    return models.Q((f"{dataset}__ready", True)) & is_open


class Dataset(models.Model):
    """Films and raters from one source. Nothing of it shows until it is `ready`."""

    class Kind(models.TextChoices):
        MOVIELENS = "movielens", "MovieLens"
        SAMPLE = "sample", "Bundled sample, with simulated raters"
        CLIENT = "client", "A client's own"

    name = models.CharField(max_length=40)
    kind = models.CharField(max_length=10, choices=Kind)
    ready = models.BooleanField(default=False)
    is_published = models.BooleanField(
        default=False, editable=False, help_text="Staff have opened this client's catalogue to everyone."
    )
    fingerprint = models.CharField(max_length=64, blank=True, help_text="A digest of what was imported.")
    loaded_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = "data set"
        constraints = [models.UniqueConstraint(fields=["name", "ready"], name="one_dataset_per_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def is_private(self) -> bool:
        return self.kind == self.Kind.CLIENT and not self.is_published


class FilmSource(models.Model):
    """What a data set calls a film, and says of it. Several of its ids may lead to one film."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="film_sources", db_index=False)
    outside_id = models.CharField(max_length=100)
    film = models.ForeignKey("Film", models.CASCADE, related_name="sources")
    facts = models.JSONField(default=dict, help_text="The set's claim: its title, year, genres and ids.")
    merges = models.PositiveSmallIntegerField(default=0, help_text="How often its film gave way in a merge.")
    labels = NameListField()
    is_hidden = models.BooleanField(default=False, help_text="It is on none of the set's lists.")
    added_on = models.DateField(default=timezone.localdate)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dataset", "outside_id"], name="one_film_per_outside_id")
        ]

    def __str__(self) -> str:
        return f"{self.dataset}:{self.outside_id}"

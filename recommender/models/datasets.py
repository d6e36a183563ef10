from django.db import models
from django.utils import timezone

from recommender.engine.events import EventType
from recommender.models.fields import NameListField
from recommender.models.films import Film
from recommender.models.users import User


def in_public(dataset: str) -> models.Q:
    """Rows whose data set, at this look-up path, is one that everyone gets the benefit of."""
    is_open = ~models.Q((f"{dataset}__kind", Dataset.Kind.CLIENT)) | models.Q(
        (f"{dataset}__is_published", True)
    )
    return models.Q((f"{dataset}__ready", True)) & is_open


class DatasetQuerySet(models.QuerySet["Dataset"]):
    def private(self) -> "DatasetQuerySet":
        """Those that are loaded, and that each have a model of their own."""
        return self.filter(ready=True, kind=Dataset.Kind.CLIENT, is_published=False)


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

    objects = DatasetQuerySet.as_manager()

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


class Event(models.Model):
    """Something that a client's user did with a film. The same four values always mean the same event."""

    user = models.ForeignKey(User, models.CASCADE, related_name="events", db_index=False)
    film = models.ForeignKey(Film, models.CASCADE, related_name="events")
    type = models.PositiveSmallIntegerField(choices=[(kind.value, kind.name.lower()) for kind in EventType])
    time = models.BigIntegerField(help_text="In Unix microseconds, and 0 if unknown.")
    count = models.PositiveIntegerField(default=1)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "film", "type", "time"], name="one_of_each_event")
        ]


class EventLoad(models.Model):
    """A file of events that a set has been given, so that its counts are added only once."""

    dataset = models.ForeignKey("Dataset", models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=64)
    users_done = models.PositiveIntegerField(help_text="How many of the file's users are counted, in order.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "digest"], name="one_load_per_file")]

from django.db import models

from recommender.engine.events import EventType
from recommender.models.films import Film
from recommender.models.users import User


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

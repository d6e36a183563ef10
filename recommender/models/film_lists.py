from django.db import models
from django.urls import reverse
from django.utils import timezone

from recommender.models.access import Group
from recommender.models.films import Film
from recommender.models.users import User


class FilmList(models.Model):
    """Films that a member has put together. Its `group`, if it has one, may read it and add to it."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="film_lists")
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    group = models.ForeignKey(Group, models.SET_NULL, null=True, blank=True, related_name="film_lists")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"List {self.pk}"  # The admin's log keeps this text after an account is deleted.

    def get_absolute_url(self) -> str:
        return reverse("list", args=[self.pk])


class OnTheList(models.Manager["ListEntry"]):
    def get_queryset(self) -> models.QuerySet["ListEntry"]:
        return super().get_queryset().filter(removed_at=None)


class ListEntry(models.Model):
    """A film on a list. Only the order of the positions matters, so they may have gaps.

    One that is removed stays, for Undo and so that no import brings it back. Only `everything` has those.
    """

    film_list = models.ForeignKey(FilmList, models.CASCADE, related_name="entries", db_index=False)
    film = models.ForeignKey(Film, models.CASCADE, related_name="+")
    position = models.IntegerField()
    note = models.TextField(blank=True)
    added_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    added_at = models.DateTimeField(default=timezone.now)
    removed_at = models.DateTimeField(null=True)

    objects = OnTheList()
    everything = models.Manager["ListEntry"]()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["film_list", "film"], name="a_film_once_on_a_list")]
        indexes = [
            models.Index(
                fields=["removed_at"],
                condition=models.Q(removed_at__isnull=False) & ~models.Q(note=""),
                name="list_notes_to_erase",
            )
        ]

from django.db import models
from django.urls import reverse
from django.utils import timezone

from recommender.models.access import Group
from recommender.models.fields import NameListField
from recommender.models.films import Film
from recommender.models.imports import Import, ImportRow
from recommender.models.users import User


class FilmList(models.Model):
    """Films that a member has put together. Its `group`, if it has one, may read it and add to it."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="film_lists")
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    group = models.ForeignKey(Group, models.SET_NULL, null=True, blank=True, related_name="film_lists")
    created_at = models.DateTimeField(default=timezone.now)
    is_imported = models.BooleanField(default=False, editable=False, help_text="An import made it.")
    set_by_hand = NameListField(
        editable=False, help_text="Which of name, description and order imports leave alone."
    )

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
    imported_at = models.DateTimeField(null=True, editable=False)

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

    @property
    def is_imported(self) -> bool:
        """Whether an import put it here. Adding it again by hand gives it a later `added_at`."""
        return self.imported_at == self.added_at


class ImportedList(models.Model):
    """A list as one import gave it. It outlives the report, so that later imports still know the list."""

    film_list = models.ForeignKey(FilmList, models.CASCADE, related_name="imports")
    member_import = models.ForeignKey(Import, models.SET_NULL, null=True, related_name="lists")
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    address = models.CharField(max_length=200, blank=True, help_text="At Letterboxd.")
    is_new = models.BooleanField(default=False, help_text="This import made the list.")
    is_applied = models.BooleanField(default=False, help_text="The list has been filled from it.")
    is_due = models.BooleanField(default=True, help_text="The list is to be filled, or filled again.")

    class Meta:
        indexes = [models.Index(fields=["member_import"], condition=models.Q(is_due=True), name="due_lists")]

    def __str__(self) -> str:
        return f"Imported list {self.pk}"


class ImportedEntry(models.Model):
    """A row's place on an imported list. `film` is what the row had when the list was last filled."""

    imported_list = models.ForeignKey(ImportedList, models.CASCADE, related_name="entries")
    row = models.OneToOneField(ImportRow, models.CASCADE, null=True, related_name="imported_entry")
    film = models.ForeignKey(Film, models.SET_NULL, null=True, related_name="+")
    place = models.PositiveIntegerField()
    note = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Imported entry {self.pk}"

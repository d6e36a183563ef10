from typing import ClassVar

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator, URLValidator
from django.db import models
from django.urls import reverse

from recommender.models.fields import NameListField
from recommender.models.users import User

FIRST_YEAR, LAST_YEAR = 1870, 2100


class FilmManager(models.Manager["Film"]):
    def listed(self) -> models.QuerySet["Film"]:
        return self.filter(status=Film.Status.LISTED)

    def visible_to(self, user: User | None) -> models.QuerySet["Film"]:
        """The catalogue, and the films that this member has added to it."""
        if user is None:
            return self.listed()
        own = self.model.added_by.through.objects.filter(user=user.pk).values("film")
        return self.filter(models.Q(status=Film.Status.LISTED) | models.Q(pk__in=own))

    def loaded(self) -> models.QuerySet["Film"]:
        return self.exclude(status=Film.Status.LOADING)


class Film(models.Model):
    class Status(models.TextChoices):
        LISTED = "listed"
        PROPOSED = "proposed", "Added by members, and not yet listed"
        LOADING = "loading", "Part of an unfinished import"

    title = models.CharField(max_length=300)
    other_titles = NameListField(help_text="One a line.")
    year = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=[MinValueValidator(FIRST_YEAR), MaxValueValidator(LAST_YEAR)]
    )
    genres = NameListField(help_text="One a line.")
    imdb_id = models.CharField(
        "IMDb id",
        max_length=12,
        blank=True,
        db_index=True,
        validators=[RegexValidator(r"^tt[0-9]{7,10}\Z", "An IMDb id looks like tt0133093.")],
    )
    tmdb_id = models.PositiveIntegerField("TMDB id", null=True, blank=True)
    poster_url = models.URLField(
        "poster URL",
        max_length=500,
        blank=True,
        validators=[URLValidator(["https"], message="A poster's address starts with https://.")],
    )
    status = models.CharField(max_length=10, choices=Status, default=Status.LISTED)
    added_by = models.ManyToManyField(User, related_name="added_films", editable=False)
    search_keys = NameListField(editable=False)
    rating_count = models.PositiveIntegerField(default=0, editable=False, help_text="At the last build.")

    objects: ClassVar[FilmManager] = FilmManager()

    class Meta:
        indexes = [models.Index(fields=["-rating_count", "id"], name="most_rated_first")]

    def __str__(self) -> str:
        return f"{self.title} ({self.year})" if self.year else self.title

    def get_absolute_url(self) -> str:
        return reverse("film", args=[self.pk])

from typing import ClassVar

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator, URLValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from recommender.formats.details import RANGES
from recommender.models.fields import NameListField
from recommender.models.users import User

# The years that members can give.
FIRST_YEAR, LAST_YEAR = 1870, 2100


def _in_range(name: str) -> list[MinValueValidator | MaxValueValidator]:
    least, most = RANGES[name]
    return [MinValueValidator(least), MaxValueValidator(most)]


def _had_by(user: User) -> models.Q:
    added = Film.added_by.through.objects.filter(user=user.pk)
    in_library = user.library.exclude(film=None)
    traces = (added, in_library, user.statements.exclude(film=None), user.ratings.all(), user.marks.all())
    return models.Q(*(("pk__in", rows.values("film")) for rows in traces), _connector=models.Q.OR)


class FilmManager(models.Manager["Film"]):
    def listed(self) -> models.QuerySet["Film"]:
        return self.filter(status=Film.Status.LISTED)

    def visible_to(self, user: User | None) -> models.QuerySet["Film"]:
        """The catalogue, what this member has, and their groups' libraries, within their age limit."""
        if user is None:
            return self.listed()
        copies = user.library.model.objects.filter(user__watch_groups__members=user.pk).exclude(film=None)
        is_companions = models.Q(status=Film.Status.PROPOSED, pk__in=copies.values("film"))
        is_known = models.Q(status=Film.Status.LISTED) | _had_by(user) | is_companions
        return self.loaded().filter(is_known, user.within_age_limit())

    def matchable_for(self, user: User) -> models.QuerySet["Film"]:
        """What a title from this member may mean: other members' films too, but no client's private one."""
        return self.loaded().filter(~models.Q(status=Film.Status.PRIVATE) | _had_by(user))

    def get_current(self, film_id: int, among: models.QuerySet["Film"] | None = None) -> "Film":
        """The film with this id, or the one that it was merged into."""
        films = self.all() if among is None else among
        return films.filter(pk=film_id).first() or films.get(
            pk__in=FormerId.objects.filter(pk=film_id).values("film")
        )

    def public(self) -> models.QuerySet["Film"]:
        """All that a public source or a member has brought."""
        return self.filter(status__in=[Film.Status.LISTED, Film.Status.PROPOSED])

    def for_members(self, among: models.QuerySet["Film"]) -> models.QuerySet["Film"]:
        """Those that members can meet: the public ones, and those that were public when one chose them."""
        was_public = self.filter(claims__source="hidden").values("pk")
        return among.filter(
            ~models.Q(status__in=[Film.Status.PRIVATE, Film.Status.LOADING]) | models.Q(pk__in=was_public)
        )

    def loaded(self) -> models.QuerySet["Film"]:
        return self.exclude(status=Film.Status.LOADING)


class Film(models.Model):
    """Its facts and details are what the rulebook makes of the claims about it."""

    class Status(models.TextChoices):
        LISTED = "listed"
        PROPOSED = "proposed", "Added by members, and not yet listed"
        PRIVATE = "private", "Only in a client's private catalogue"
        LOADING = "loading", "Part of an unfinished import"

    title = models.CharField(max_length=300)
    other_titles = NameListField(help_text="One a line.")
    year = models.SmallIntegerField(null=True, blank=True, validators=_in_range("year"))
    genres = NameListField(help_text="One a line.")
    imdb_id = models.CharField(
        "IMDb id",
        max_length=12,
        blank=True,
        db_index=True,
        validators=[RegexValidator(r"^tt[0-9]{7,10}\Z", "An IMDb id looks like tt0133093.")],
    )
    tmdb_id = models.PositiveIntegerField(
        "TMDB id", null=True, blank=True, db_index=True, validators=_in_range("tmdb_id")
    )
    wikidata_id = models.CharField(
        "Wikidata id",
        max_length=12,
        blank=True,
        db_index=True,
        validators=[RegexValidator(r"^Q[0-9]{1,11}\Z", "A Wikidata id looks like Q83495.")],
    )
    poster_url = models.URLField(
        "poster URL",
        max_length=500,
        blank=True,
        validators=[URLValidator(["https"], message="A poster's address starts with https://.")],
    )
    letterboxd_uri = models.CharField(max_length=200, blank=True, editable=False)

    # The details, as `formats.details.Details` explains them.
    directors = NameListField(help_text="One a line.")
    writers = NameListField(help_text="One a line.")
    cast = NameListField(help_text="One a line, with the leads first.")
    countries = NameListField(help_text="One a line.")
    languages = NameListField(help_text="One a line.")
    series = models.CharField(max_length=300, blank=True, db_index=True)
    tags = NameListField(help_text="One a line, with the most telling first.")
    runtime = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=_in_range("runtime"),
        help_text="In minutes.",
    )
    age = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=_in_range("age"), help_text="The youngest that it suits."
    )
    summary = models.TextField(max_length=5000, blank=True)
    wikipedia = models.CharField("Wikipedia article", max_length=300, blank=True)
    translations = NameListField("titles in other languages", help_text="One a line.")
    released = models.DateField(null=True, blank=True)
    audience = models.PositiveIntegerField(
        null=True, blank=True, validators=_in_range("audience"), help_text="How many have rated it elsewhere."
    )
    average = models.FloatField(
        null=True,
        blank=True,
        validators=_in_range("average"),
        help_text="Their stars.",
    )
    sitelinks = models.PositiveIntegerField(null=True, editable=False)
    wikipedia_poster = models.URLField(max_length=500, blank=True, editable=False)
    premise = models.CharField(
        max_length=300, blank=True, help_text="One sentence, which gives nothing away."
    )
    plot = models.TextField("opening of the plot", max_length=5000, blank=True)
    dials = models.JSONField(null=True, blank=True)
    critics = models.PositiveSmallIntegerField(
        "critics' score", null=True, blank=True, validators=_in_range("critics"), help_text="Out of 100."
    )
    awards = NameListField(help_text="One a line.")
    page_views = models.PositiveIntegerField(null=True, editable=False)

    is_hand_made = models.BooleanField(
        default=False,
        editable=False,
        help_text="Staff or a member added it, so it is no data set's to remove.",
    )
    status = models.CharField(max_length=10, choices=Status, default=Status.LISTED)
    added_by = models.ManyToManyField(User, related_name="added_films", editable=False)
    catalogued_at = models.DateTimeField(null=True, default=timezone.now, editable=False)
    search_keys = NameListField(editable=False)
    rating_count = models.PositiveIntegerField(default=0, editable=False, help_text="At the last build.")

    objects: ClassVar[FilmManager] = FilmManager()

    class Meta:
        indexes = [models.Index(fields=["-rating_count", "id"], name="most_rated_first")]

    def __str__(self) -> str:
        return f"{self.title} ({self.year})" if self.year else self.title

    def get_absolute_url(self) -> str:
        return reverse("film", args=[self.pk])


class FilmVector(models.Model):
    """What the sentence model made of a film's text. It is no key to the film, so it never keeps one here."""

    film_id = models.BigIntegerField(unique=True)
    numbers = models.BinaryField()


class FormerId(models.Model):
    """The id of a film that was merged into another, so that its address still leads there."""

    id = models.BigIntegerField(primary_key=True)
    film = models.ForeignKey(Film, models.CASCADE, related_name="former_ids")

    def __str__(self) -> str:
        return f"Former film {self.pk}"


class Arrival(models.Model):
    """A film that is new, or has a new title, year or id, until open import rows have been tried on it.

    Without a film, it stands for a whole catalogue's worth.
    """

    film = models.ForeignKey(Film, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Arrival {self.pk}"


class TwinQuestion(models.Model):
    """Is `film` the same as `twin`, which a catalogue brought later? Without a user, it is for staff."""

    film = models.ForeignKey(Film, models.CASCADE, related_name="twin_questions")
    twin = models.ForeignKey(Film, models.CASCADE, related_name="questions_as_twin")
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="twin_questions")
    is_denied = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Twin question {self.pk}"


class Source(models.TextChoices):
    """Who says something about a film."""

    STAFF = "staff"
    WIKIDATA = "wikidata", "Wikidata and Wikipedia"
    FILE = "file", "A file of details"
    MOVIELENS = "movielens", "MovieLens"
    SAMPLE = "sample", "The bundled sample"
    NOTES = "notes", "The bundled film notes, which are model-written"
    LIBRARY = "library", "The media server"
    GONE_COPY = "gone_copy", "A copy that was on the media server"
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

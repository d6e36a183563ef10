from django.db import models
from django.utils import timezone

from recommender.formats.history.entries import Viewed
from recommender.formats.records import HALF_STARS
from recommender.models.films import Film
from recommender.models.imports import ImportRow
from recommender.models.users import User


class Rating(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="ratings", db_index=False)
    film = models.ForeignKey(Film, models.CASCADE, related_name="ratings")
    stars = models.FloatField(choices=[(stars, f"{stars:g}") for stars in HALF_STARS])
    rated_at = models.DateTimeField(default=timezone.now, null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "film"], name="one_rating_per_user_and_film"),
            models.CheckConstraint(condition=models.Q(stars__in=HALF_STARS), name="stars_in_halves"),
        ]

    def __str__(self) -> str:
        return f"Rating {self.pk}"  # The admin's log keeps this text after an account is deleted.


class PooledRating(models.Model):
    """A member's rating as others may learn from it. When the member is deleted, it is a bare count."""

    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+", db_index=False)
    film = models.ForeignKey(Film, models.CASCADE, related_name="pooled_ratings")
    stars = models.FloatField()
    rated_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "film"], name="one_pooled_rating")]


class Mark(models.Model):
    """What a member has said about a film, other than stars."""

    class Kind(models.TextChoices):
        SEEN = "seen"
        WATCHLIST = "watchlist"
        DISMISSED = "dismissed", "Not interested"
        LIKED = "liked"

    user = models.ForeignKey(User, models.CASCADE, related_name="marks", db_index=False)
    film = models.ForeignKey(Film, models.CASCADE, related_name="marks")
    kind = models.CharField(max_length=10, choices=Kind)
    marked_at = models.DateTimeField(default=timezone.now, null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "film", "kind"], name="one_mark_of_a_kind")]

    def __str__(self) -> str:
        return f"Mark {self.pk}"


class InDiary(models.Manager["Viewing"]):
    def get_queryset(self) -> models.QuerySet["Viewing"]:
        return super().get_queryset().filter(is_removed=False, film__isnull=False)


class Viewing(models.Model):
    """A time that a member saw a film. It keeps its id through every change, and its fields follow from
    the statements about it.

    One that is removed stays, with no note or tags, so that no import brings it back. One whose film has
    not been found has none. Neither is in the diary, so only `everything` has them.
    """

    user = models.ForeignKey(User, models.CASCADE, related_name="viewings", db_index=False)
    film = models.ForeignKey(Film, models.SET_NULL, null=True, related_name="viewings")
    watched_on = models.DateField(null=True)
    note = models.TextField(blank=True)
    tags = models.JSONField(default=list, blank=True)
    is_rewatch = models.BooleanField(default=False)
    stars = models.FloatField(null=True, help_text="Those that an imported diary gave it at the time.")
    is_removed = models.BooleanField(default=False)
    erase_at = models.DateTimeField(null=True, help_text="When its removal can no longer be undone.")

    objects = InDiary()
    everything = models.Manager["Viewing"]()

    class Meta:
        indexes = [
            models.Index(fields=["user", "watched_on"], name="viewings_by_day"),
            models.Index(
                fields=["erase_at"], condition=models.Q(erase_at__isnull=False), name="viewings_to_erase"
            ),
        ]

    @property
    def viewed(self) -> Viewed:
        day = self.watched_on.isoformat() if self.watched_on else None
        return Viewed(
            day, note=self.note, is_rewatch=self.is_rewatch, stars=self.stars, tags=tuple(self.tags)
        )


class Rest(models.Model):
    """A film that a member passed over for tonight, which stays off their lists for a while."""

    user = models.ForeignKey(User, models.CASCADE, related_name="rests", db_index=False)
    film = models.ForeignKey(Film, models.CASCADE, related_name="+")
    until = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "film"], name="one_rest_per_user_and_film")]


class Offer(models.Model):
    """When the site first gave a member a film as a pick. They had not rated or marked it then."""

    user = models.ForeignKey(User, models.CASCADE, related_name="offers", db_index=False)
    film = models.ForeignKey(Film, models.CASCADE, related_name="+")
    offered_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "film"], name="one_offer_per_user_and_film")]


class RatingRemoval(models.Model):
    """When a client's user last removed a rating, so that an older one cannot bring it back.

    It points at the set's own item, and so follows a merge and goes when the item does.
    """

    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    item = models.ForeignKey("FilmSource", models.CASCADE, related_name="+")
    removed_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "item"], name="one_removal_per_user_and_item")]


class Statement(models.Model):
    """One thing that was said about a member and a film. Their rating, marks and viewings follow.

    A removal is a statement too. Undoing deletes statements. Only one about a viewing can lack a film.
    """

    class Kind(models.TextChoices):
        RATED = "rated"
        SEEN = "seen"
        WATCHLIST = "watchlist"
        DISMISSED = "dismissed"
        LIKED = "liked"
        DIARY = "diary"
        ADDED = "added", "Added the film by hand"

    class Source(models.TextChoices):
        MEMBER = "member"
        STAFF = "staff"
        IMPORT = "import"
        SYNC = "sync"

    user = models.ForeignKey(User, models.CASCADE, related_name="statements", db_index=False)
    film = models.ForeignKey(Film, models.CASCADE, null=True, related_name="statements")
    kind = models.CharField(max_length=10, choices=Kind)
    is_removal = models.BooleanField(default=False)
    stars = models.FloatField(null=True)
    viewing = models.ForeignKey(Viewing, models.CASCADE, null=True, related_name="statements")
    told = models.JSONField(null=True, help_text="What it says of the viewing.")
    said_at = models.DateTimeField(null=True)
    source = models.CharField(max_length=10, choices=Source, default=Source.MEMBER)
    row = models.ForeignKey(ImportRow, models.SET_NULL, null=True, related_name="statements")

    class Meta:
        indexes = [models.Index(fields=["user", "film"], name="statements_by_user")]

    def __str__(self) -> str:
        return f"Statement {self.pk}"

    @property
    def viewed(self) -> Viewed:
        return Viewed(*self.told or ())

    @property
    def is_by_hand(self) -> bool:
        return self.source in (self.Source.MEMBER, self.Source.STAFF)

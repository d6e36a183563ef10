from typing import ClassVar

from django.contrib.auth import models as auth
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models.functions import Lower

from recommender.models.fields import NameListField, new_stamp

NAME_TAKEN = "A user with that username already exists."
ALGORITHMS = {
    "best-match": "Best match",
    "user-knn": "People like you",
    "item-knn": "Films like yours",
    "textbook-pearson": "Classic Pearson",
    "popular": "Popular",
}


class UserManager(auth.UserManager["User"]):
    def members(self) -> models.QuerySet["User"]:
        return self.filter(dataset=None)

    def administrators(self) -> models.QuerySet["User"]:
        return self.filter(is_superuser=True, is_staff=True, is_active=True)

    def named(self, username: str) -> "User | None":
        """The member of that name, in any case. Of two that differ only in case, each finds its own."""
        members = self.members().alias(lowered=Lower("username"))
        if found := members.filter(lowered=Lower(models.Value(username))).first():
            return found
        # The database may know the cases of A to Z only, so other names are compared here.
        folded = username.casefold()
        others = members.filter(models.Q(username__regex=r"[^ -~]") | models.Q(lowered=folded))
        names = others.order_by("pk").values_list("pk", "username")
        return next((self.get(pk=pk) for pk, name in names if name.casefold() == folded), None)

    def get_by_natural_key(self, username: str | None) -> "User":
        """Sign-in looks people up here, so it ignores case and never finds a rater."""
        if found := self.named(username or ""):
            return found
        raise self.model.DoesNotExist


class User(auth.AbstractUser):
    """A member, who signs in, or one of a data set's raters, who cannot.

    A rater's username holds a colon, which no member's can.
    """

    dataset = models.ForeignKey(
        "Dataset", models.CASCADE, null=True, blank=True, related_name="raters", verbose_name="data set"
    )
    outside_id = models.CharField(max_length=100, blank=True)
    algorithm = models.CharField(max_length=20, choices=ALGORITHMS, default="best-match")
    age_limit = models.PositiveSmallIntegerField(
        null=True,
        blank=True,
        validators=[MaxValueValidator(21)],
        help_text="They, and any group that they are in, get only films that are known to suit this age.",
    )
    is_exposed = models.BooleanField(
        default=False, db_default=False, editable=False, help_text="Plain staff may have a way in."
    )

    # Their lasting preferences.
    languages = NameListField()
    hidden_genres = NameListField()
    only_library = models.BooleanField(default=False)

    news_read_until = models.DateTimeField(null=True, editable=False, help_text="They put that news away.")

    objects: ClassVar[UserManager] = UserManager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Lower("username"),
                condition=models.Q(dataset=None),
                name="one_member_per_name",
                violation_error_message=NAME_TAKEN,
            ),
            models.UniqueConstraint(fields=["dataset", "outside_id"], name="one_rater_per_outside_id"),
        ]

    def clean(self) -> None:
        super().clean()
        if self.username and self.is_name_taken():
            raise ValidationError({"username": NAME_TAKEN})
        if self.age_limit is not None and self.has_rank:
            raise ValidationError("Staff could lift their own age limit, so an account cannot have both.")

    def is_name_taken(self) -> bool:
        return User.objects.named(self.username) not in (None, self)

    @property
    def is_member(self) -> bool:
        return self.dataset_id is None

    @property
    def has_rank(self) -> bool:
        return self.is_staff or self.is_superuser

    @property
    def may_add_films(self) -> bool:
        """A film that is added by hand has no known age."""
        return self.age_limit is None

    def is_old_enough_for(self, age: int | None) -> bool:
        return self.age_limit is None or (age is not None and age <= self.age_limit)

    def within_age_limit(self, film: str = "") -> models.Q:
        """A condition on films, or on rows whose field `film` is one. A film of unknown age fails it."""
        if self.age_limit is None:
            return models.Q()
        return models.Q((f"{film}__age__lte" if film else "age__lte", self.age_limit))

    def has_perm(self, perm: str, obj: object = None) -> bool:
        """There are two ranks and no finer permissions: staff manage the data, superusers also the staff."""
        return self.is_active and self.has_rank

    def has_module_perms(self, app_label: str) -> bool:
        return self.has_perm(app_label)


class Stamp(models.Model):
    """Replaced by every write to a user's ratings or marks, and part of each of their cache keys.

    It has its own row so that saving a stale `User` cannot bring an old stamp back.
    """

    user = models.OneToOneField(User, models.CASCADE, primary_key=True)
    value = models.CharField(max_length=16, default=new_stamp)
    changed_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.value

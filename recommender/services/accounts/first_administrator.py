"""The one-time link with which whoever started a site becomes its administrator."""

from django.urls import reverse
from django.utils import timezone

from recommender.models import SetupLink, User
from recommender.models.users import NAME_TAKEN
from recommender.services.accounts import promotions
from recommender.services.accounts.members import INVITATION_LIFETIME
from recommender.services.base import changes
from recommender.services.base.secrets import digest, new_secret
from recommender.services.errors import Refusal


def new_link() -> str | None:
    """The path of a link, which is not stored, or None if the site has an administrator."""
    if User.objects.administrators().exists():
        return None
    secret = new_secret()
    # Earlier links stay good: another web server may have printed one a moment ago.
    SetupLink.objects.filter(expires_at__lte=timezone.now()).delete()
    SetupLink.objects.create(digest=digest(secret), expires_at=timezone.now() + INVITATION_LIFETIME)
    return reverse("first-administrator", args=[secret])


def check_link(secret: str) -> None:
    if User.objects.administrators().exists():
        raise Refusal("This site has an administrator now, so this link no longer works.")
    if not SetupLink.objects.filter(digest=digest(secret), expires_at__gt=timezone.now()).exists():
        raise Refusal("This link has expired or is incomplete. Restart the site, and it prints a new one.")


@changes.account_write()
def appoint(user: User, secret: str) -> bool:
    """Make a new or an existing member the administrator, and end every link.

    Returns whether they now need a reset link to sign in.
    """
    check_link(secret)
    is_new = user.pk is None
    if is_new and user.is_name_taken():
        raise Refusal(NAME_TAKEN)
    SetupLink.objects.all().delete()
    user.is_staff = user.is_superuser = True
    user.save(update_fields=None if is_new else ["is_staff", "is_superuser"])
    return promotions.secure(user)

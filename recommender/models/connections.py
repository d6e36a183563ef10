from django.db import models
from django.utils import timezone

from recommender.models.fields import new_stamp
from recommender.models.films import Film
from recommender.models.users import User


class Connection(models.Model):
    """A member's account at an outside service, which is read on a schedule."""

    class Service(models.TextChoices):
        JELLYFIN = "server"
        PLEX = "plex"
        LETTERBOXD = "letterboxd"

    class State(models.TextChoices):
        LINKING = "linking"
        LINKED = "linked"
        BROKEN = "broken", "It must be linked again"

    user = models.ForeignKey(User, models.CASCADE, related_name="connections", db_index=False)
    service = models.CharField(max_length=10, choices=Service)
    state = models.CharField(max_length=10, choices=State)
    started_at = models.DateTimeField(default=timezone.now)
    address = models.CharField(max_length=300, blank=True, help_text="Its token is sent nowhere else.")
    device_id = models.CharField(max_length=16, default=new_stamp, help_text="New for each try at linking.")
    code = models.CharField(max_length=20, blank=True, help_text="For the member to approve.")
    credential = models.TextField(blank=True, help_text="Encrypted: the code's secret, and then the token.")
    profile = models.CharField(
        max_length=100, blank=True, help_text="The child's, if a parent is to approve."
    )
    account_id = models.CharField(max_length=100, blank=True)
    account_name = models.CharField(max_length=300, blank=True)
    may_be_administrator = models.BooleanField(default=False, help_text="Of the server or its household.")

    due_at = models.DateTimeField(default=timezone.now)
    is_running = models.BooleanField(default=False)
    tried_at = models.DateTimeField(null=True)
    synced_at = models.DateTimeField(null=True)
    failures = models.PositiveIntegerField(default=0, help_text="In a row.")
    problem = models.TextField(blank=True)
    refused_since = models.DateTimeField(null=True, help_text="If every sync since then was refused.")

    keeps_playlist = models.BooleanField(default=False)
    playlist_at = models.DateTimeField(null=True, help_text="When it was last filled, or that was tried.")
    playlist_catalogue = models.CharField(max_length=16, blank=True, help_text="The catalogue's stamp then.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "service"], name="one_connection_per_service")]

    @property
    def is_busy(self) -> bool:
        if self.state == self.State.LINKED:
            return self.is_running or self.due_at <= timezone.now()
        return self.state == self.State.LINKING


class SyncRecord(models.Model):
    """What has been done for a member with one outside account. It outlasts the link, for the next one."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    service = models.CharField(max_length=10, choices=Connection.Service)
    account = models.CharField(max_length=300, help_text="Its id, or else its name.")
    taken = models.JSONField(default=dict, help_text="The stars, by digest, of each entry that was imported.")
    gone = models.JSONField(default=dict, help_text="The day when each film lately left the library.")
    playlist_id = models.CharField(max_length=100, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "service", "account"], name="one_record_per_account")
        ]

    @classmethod
    def of(cls, connection: Connection) -> "SyncRecord":
        """The stored one, or else a new one that is not saved yet."""
        account = connection.account_id or connection.account_name
        whose = {"user_id": connection.user_id, "service": connection.service, "account": account}
        return cls.objects.filter(**whose).first() or cls(**whose)


class SignOut(models.Model):
    """The token of a link that has ended, kept for the few minutes that revoking it may take."""

    service = models.CharField(max_length=10, choices=Connection.Service, default=Connection.Service.JELLYFIN)
    address = models.CharField(max_length=300)
    device_id = models.CharField(max_length=16)
    credential = models.TextField(help_text="Encrypted.")
    due_at = models.DateTimeField(default=timezone.now)
    failures = models.PositiveIntegerField(default=0)


class LibraryItem(models.Model):
    """A film on a media server that a member can play. A film may be there twice."""

    class Awaited(models.TextChoices):
        REQUEST = "request"
        WATCHLIST = "watchlist"

    user = models.ForeignKey(User, models.CASCADE, related_name="library", db_index=False)
    service = models.CharField(max_length=10, choices=Connection.Service, default=Connection.Service.JELLYFIN)
    item_id = models.CharField(max_length=100)
    name = models.TextField(blank=True, help_text="Its title and year on the server.")
    key = models.CharField(max_length=32, help_text="A digest of what the server calls the film.")
    film = models.ForeignKey(Film, models.SET_NULL, null=True, related_name="library_items")
    matched_at = models.DateTimeField(default=timezone.now)
    age = models.PositiveSmallIntegerField(null=True)
    runtime = models.PositiveIntegerField(null=True)
    poster_tag = models.CharField(max_length=100, blank=True)
    arrived_at = models.DateTimeField(null=True, help_text="Null unless a sync saw its film come.")
    awaited_as = models.CharField(max_length=10, choices=Awaited, blank=True, help_text="When it came.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "item_id"], name="one_item_per_user_and_id")]
        indexes = [models.Index(fields=["user", "arrived_at"], name="items_by_arrival")]


class FilmRequest(models.Model):
    """A member's request for a film, which the background work takes to Seerr."""

    class State(models.TextChoices):
        WAITING = "waiting"
        SENT = "sent"
        REFUSED = "refused"

    user = models.ForeignKey(User, models.CASCADE, related_name="film_requests", db_index=False)
    film = models.ForeignKey(Film, models.CASCADE, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    asked_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)
    failures = models.PositiveIntegerField(default=0)
    problem = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "film"], name="one_request_per_user_and_film")]

from django.db import models

from recommender.models.ratings import Viewing
from recommender.models.users import User


class PassedViewing(models.Model):
    """A viewing that its member does not want to be asked to rate."""

    viewing = models.OneToOneField(Viewing, models.CASCADE, primary_key=True, related_name="passed")


class WeeklyMail(models.Model):
    """A member's news by email. The row stays when it is stopped, so that starting again repeats nothing."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    address = models.EmailField(blank=True, help_text="The one that they confirmed. Empty while it is off.")
    # Kept as it is, since every mail carries it. All that it can do is stop the mail.
    stop_secret = models.CharField(max_length=40, unique=True)

    # The link that waits to be confirmed.
    link_address = models.EmailField(blank=True)
    link_digest = models.CharField(max_length=64, blank=True, db_index=True)
    link_expires_at = models.DateTimeField(null=True)

    covered_until = models.DateTimeField(null=True, help_text="No news from before this is mailed.")
    told_film_ids = models.JSONField(default=list, help_text="Those that the latest mails named as news.")
    retry_at = models.DateTimeField(null=True)

"""How the calls to members' own services are going. Each function gives a state, and advice if it is bad."""

from datetime import timedelta

from django.db.models import Count, Q
from django.utils import timezone

from recommender.models import Connection, FilmRequest, SiteOptions
from recommender.services.library.connections import credentials, film_requests

RECENT = timedelta(days=1)

State = Connection.State


def media_server(options: SiteOptions) -> tuple[str, str]:
    return _connections(Connection.Service.MEDIA_SERVER) if options.media_server_url else ("Not set up", "")


def letterboxd(options: SiteOptions) -> tuple[str, str]:
    return _connections(Connection.Service.LETTERBOXD) if options.allows_letterboxd else ("Turned off", "")


def seerr(options: SiteOptions) -> tuple[str, str]:
    if not options.takes_requests:
        return "Not set up", ""
    counts = dict(FilmRequest.objects.values_list("state").annotate(Count("pk")))
    state = "Requests: " + ", ".join(
        f"{counts.get(state, 0):,} {state}" for state in FilmRequest.State.values
    )
    if not credentials.is_readable(options.seerr_key, options.seerr_url):
        return state, film_requests.UNREADABLE_KEY
    held_up = FilmRequest.objects.filter(state=FilmRequest.State.WAITING).exclude(problem="")
    problem = held_up.order_by("due_at").values_list("problem", flat=True).last()
    return state, f"{problem} The requests are kept, and tried again." if problem else ""


def _connections(service: str) -> tuple[str, str]:
    connections = Connection.objects.filter(service=service, user__is_active=True)
    is_failing = Q(failures__gt=0, tried_at__gt=timezone.now() - RECENT)
    counts = connections.aggregate(
        linked=Count("pk", filter=Q(state=State.LINKED)),
        failing=Count("pk", filter=Q(state=State.LINKED) & is_failing),
        broken=Count("pk", filter=Q(state=State.BROKEN)),
    )
    state = "{linked:,} connected, {failing:,} of them failing; {broken:,} to connect again".format(**counts)
    latest = connections.filter(is_failing).select_related("user").order_by("tried_at").last()
    return state, f"{latest.user} was told: “{latest.problem}”" if latest else ""

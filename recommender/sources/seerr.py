"""Seerr, formerly Jellyseerr, which takes members' requests for films that the library lacks."""

from collections.abc import Iterator
from typing import Any

from recommender.sources.calls import Service, as_number, as_object, as_text
from recommender.sources.client import Refused, Reply, ServiceError, unreadable

USERS_A_PAGE = 100
MOST_USERS = 5_000

# Seerr gives every refusal the same status, and tells them apart only in English.
_REFUSALS = {
    "quota": "You have used up your requests in Seerr for now.",
    "blocklisted": "Seerr does not take requests for that film.",
    "blacklisted": "Seerr does not take requests for that film.",
    "csrf": "Seerr takes no requests from other sites while its CSRF protection is on.",
}


class BadKey(ServiceError):
    """Seerr does not accept the site's API key, which only staff can put right."""


class RequestFailed(ServiceError):
    """Seerr is up, and failed on this one request."""


class Seerr:
    def __init__(self, address: str, key: str) -> None:
        self._service = Service("Seerr", address)
        self._key = key

    def check(self) -> Iterator[str]:
        """A sentence for each thing that works, found by reading only."""
        self._get("/auth/me")
        yield "It accepts the API key."
        # An older Seerr has no such page.
        settings = self._service.call_api("GET", "/api/v1/settings/network", {"X-API-Key": self._key})
        if settings.any_fields().get("csrfProtection"):
            raise Refused(f"{_REFUSALS['csrf']} Turn that off in its settings.")

    def user_for(self, account_id: str, field: str = "jellyfinUserId") -> int | None:
        """The Seerr user tied to this account. Names do not count, as anyone can choose one."""
        wanted = _plain_id(account_id)
        for user in self._users():
            if wanted and _plain_id(user.get(field) or "") == wanted:
                return as_number(user.get("id"), 1, 2**31 - 1)
        return None

    def request_film(self, tmdb_id: int, *, as_user: int) -> None:
        """Ask for a film with the user's own quota and permissions. Asking twice does no harm."""
        headers = {"X-API-Key": self._key, "X-API-User": f"{as_user:d}"}
        # Seerr looks for an earlier request with the same `is4k`, and finds none if that is left out.
        body = {"mediaType": "movie", "mediaId": tmdb_id, "is4k": False}
        reply = self._service.call_api("POST", "/api/v1/request", headers, body=body)
        if reply.status in (401, 403):
            raise self._refusal(reply)
        if reply.status == 500:
            raise _failure(reply)
        if reply.status != 409:
            reply.fields()

    def _refusal(self, reply: Reply) -> Refused:
        reason = _reason_in(reply)
        for word, message in _REFUSALS.items():
            if word in reason:
                return Refused(message)
        # A wrong key and a deleted user get the same answer, so try the key alone.
        self._get("/auth/me")
        return Refused("Your Seerr account is not allowed to request films.")

    def _users(self) -> Iterator[dict[str, Any]]:
        """Every user, as only the newest Seerr can look one up by a Jellyfin id."""
        for skip in range(0, MOST_USERS, USERS_A_PAGE):
            page = self._get("/user", take=USERS_A_PAGE, skip=skip)
            users = page.get("results")
            total = as_number(as_object(page.get("pageInfo")).get("results"), 0, 2**31)
            if not isinstance(users, list) or total is None:
                raise unreadable("Seerr")
            yield from map(as_object, users)
            if skip + len(users) >= total:
                return
            if len(users) < USERS_A_PAGE:
                break
        raise ServiceError("Seerr did not list all of its users.")

    def _get(self, path: str, **query: int) -> dict[str, Any]:
        reply = self._service.call_api("GET", f"/api/v1{path}", {"X-API-Key": self._key}, query=query)
        if reply.status in (401, 403):
            raise BadKey("Seerr does not accept this site's API key, so staff should check it.")
        return reply.fields()


def _plain_id(account_id: object) -> str:
    return str(account_id).replace("-", "").lower()


def _failure(reply: Reply) -> ServiceError:
    """Seerr looks each film up at TMDB, and passes on whatever went wrong there as a 500."""
    reason = _reason_in(reply)
    if "[tmdb]" in reason and "404" in reason:
        return Refused("Seerr cannot take that film, because TMDB no longer lists it.")
    return RequestFailed("Seerr answered this request with an error (500).")


def _reason_in(reply: Reply) -> str:
    return as_text(reply.any_fields().get("message")).lower()

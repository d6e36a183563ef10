"""Seerr on loopback, under a subpath. See `stand_in.py` for the ways in which it can go wrong."""

from math import ceil
from secrets import token_urlsafe
from typing import NamedTuple

from tests.support.stand_in import StandIn

ADMINISTRATOR = 1
NOT_AT_TMDB = "Request failed with status code 404"
DAY = "2025-01-01T00:00:00.000Z"


class Request(NamedTuple):
    user: int
    tmdb_id: int


class Seerr(StandIn):
    subpath = "/seerr"
    api_path = "/api/v1"

    def __init__(self, spec):
        super().__init__(spec)
        self.key = token_urlsafe(32)
        self.users, self.requests = {}, []
        self.quotas = {}  # A user's id: how many films they may request in all.
        self.forbidden = set()  # Users who lack the permission.
        self.blocklist = set()  # TMDB ids.
        self.tmdb_errors = {}  # A TMDB id: what goes wrong when Seerr looks it up.
        self.has_csrf_protection = False
        self.add_user(None)

    def add_user(self, jellyfin_user_id, *, quota=None, may_request=True):
        user = max(self.users, default=0) + 1
        self.users[user] = {
            "id": user,
            "email": f"user{user}@example.org",
            "jellyfinUserId": jellyfin_user_id,
            "createdAt": DAY,
            "updatedAt": DAY,
        }
        self.quotas[user] = quota
        if not may_request:
            self.forbidden.add(user)
        return user

    def answer(self, call):
        user = int(call.headers.get("X-API-User") or ADMINISTRATOR)
        if call.headers["X-API-Key"] != self.key or user not in self.users or self.fault == "refusing":
            return 403, {"status": 403, "error": "You do not have permission to access this endpoint"}
        match call.method, call.path:
            case "GET", "/auth/me":
                return 200, self.users[user]
            case "GET", "/settings/network":
                return 200, {"csrfProtection": self.has_csrf_protection}
            case "GET", "/user":
                return self._list_users(int(call.query.get("take", 10)), int(call.query.get("skip", 0)))
            case "POST", "/request":
                assert call.body["mediaType"] == "movie"
                return self._request(user, call.body["mediaId"], call.body.get("is4k"))
        raise NotImplementedError(call.path)

    def _list_users(self, take, skip):
        users = [] if self.fault == "empty" else list(self.users.values())
        info = {"page": skip // take + 1, "pages": ceil(len(users) / take), "results": len(users)}
        if self.fault == "partial":
            users = users[: len(users) // 2]
        return 200, {"pageInfo": info, "results": users[skip : skip + take]}

    def _request(self, user, tmdb_id, is_4k):
        quota = self.quotas.get(user)
        if user in self.forbidden:
            return 403, {"message": "You do not have permission to make movie requests."}
        if quota is not None and sum(request.user == user for request in self.requests) >= quota:
            return 403, {"message": "Movie Quota exceeded."}
        if tmdb_id in self.tmdb_errors:
            return 500, {"message": f"[TMDB] Failed to fetch movie details: {self.tmdb_errors[tmdb_id]}"}
        if tmdb_id in self.blocklist:
            return 403, {"message": "This media is blocklisted."}
        # Its query is `is4k = :is4k`, which no row meets if that was left out.
        if is_4k is False and any(request.tmdb_id == tmdb_id for request in self.requests):
            return 409, {"message": "Request for this media already exists."}
        self.requests.append(Request(user, tmdb_id))
        status = 2 if user == ADMINISTRATOR else 1  # Approved, or waiting for approval.
        return 201, {"id": len(self.requests), "status": status, "requestedBy": self.users[user]}

"""Keeps a request's trips to the database few."""

import time
from collections.abc import Callable
from contextlib import nullcontext

from django.db import DEFAULT_DB_ALIAS, connections
from django.http import HttpRequest, HttpResponse

from recommender.services.base.reading import only_reading

TRUSTED_FOR_SECONDS = 0.25

View = Callable[[HttpRequest], HttpResponse]


def sparing_the_database(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        database = connections[DEFAULT_DB_ALIAS]
        if time.monotonic() - vars(database).get("used_at", 0) < TRUSTED_FOR_SECONDS:
            vars(database)["health_check_done"] = True  # It answered a moment ago.
        with only_reading() if request.method in ("GET", "HEAD") else nullcontext():
            response = get_response(request)
        vars(database)["used_at"] = time.monotonic()
        return response

    return middleware

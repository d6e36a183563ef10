from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.http import HttpRequest

from recommender.web.requests import here

Row = TypeVar("Row")

PAGE_SIZE = 30


@dataclass
class Page(Generic[Row]):
    rows: list[Row]
    number: int
    previous: str | None
    next: str | None


def page_of(request: HttpRequest, rows: Any, size: int = PAGE_SIZE) -> Page[Any]:
    """Fetches one row too many rather than count them all, which would run a search twice."""
    given = request.GET.get("page", "")
    number = max(int(given), 1) if given.isdecimal() and len(given) < 7 else 1
    found = list(rows[(number - 1) * size : number * size + 1])
    previous = here(request, page=number - 1) if number > 1 else None
    return Page(found[:size], number, previous, here(request, page=number + 1) if found[size:] else None)

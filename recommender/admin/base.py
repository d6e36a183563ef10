"""What keeps the admin quick with millions of rows."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.utils import unquote
from django.contrib.admin.views.main import ORDER_VAR, PAGE_VAR
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from recommender.admin.deleting import delete_rows
from recommender.admin.editing import EditsOnlyAdmin
from recommender.admin.paging import CountingAheadPaginator
from recommender.models import Event, Rating

NAMED_BEFORE_DELETING = 50


class LargeTableAdmin(EditsOnlyAdmin):
    """Subclasses delete through a service, in `delete_queryset`."""

    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50
    actions: Any = ["delete_selected"]

    def get_paginator(self, request: HttpRequest, queryset: Any, per_page: int, *_: Any, **__: Any) -> Any:
        page = request.GET.get(PAGE_VAR, "")
        shown_page = int(page) if page.isdecimal() and len(page) < 10 else 1
        return CountingAheadPaginator(queryset, per_page, shown_page)

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        """Delete outside Django's one long transaction, which would hold up SQLite's other writers."""
        row = self.get_object(request, unquote(object_id)) if request.POST else None
        if row is None:
            return super().delete_view(request, object_id, extra_context)
        if delete_rows(self, request, [row]):
            return self.response_delete(request, str(row), row.pk)
        return redirect(request.get_full_path())

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, Any, Any, Any]:
        """Count what goes with them, where Django would load and list every rating."""
        doomed = list(objs)
        counts = {
            str(self.opts.verbose_name_plural): len(doomed),
            **self.also_deleted([obj.pk for obj in doomed]),
        }
        allowed = all(self.has_delete_permission(request, obj) for obj in doomed)
        names = [self.describe(obj) for obj in doomed[:NAMED_BEFORE_DELETING]]
        if unnamed := len(doomed) - len(names):
            names.append(f"… and {unnamed:,} more")
        return names, counts, set() if allowed else {self.opts.verbose_name}, []

    def describe(self, row: Any) -> str:
        """How a confirmation names the row."""
        return str(row)

    def also_deleted(self, ids: list[int]) -> dict[str, int]:
        return {}

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        term = search_term.strip()
        found = self.search(queryset, term) if term else queryset
        if request.GET.get(ORDER_VAR):  # A column that was chosen outranks the search's own order.
            found = found.order_by(*queryset.query.order_by)
        return found, False

    def search(self, rows: QuerySet[Any], term: str) -> QuerySet[Any]:
        return rows


class MadeElsewhere:
    """For rows that staff may look at, but not add or edit."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def ratings_and_events(**whose: object) -> dict[str, int]:
    """For a deletion's confirmation. Only clients have events, so none are not worth a line."""
    events = Event.objects.filter(**whose).count()
    return {"ratings": Rating.objects.filter(**whose).count()} | ({"events": events} if events else {})

"""What keeps the admin quick with millions of rows."""

import json
from functools import cached_property
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.actions import delete_selected
from django.core.paginator import Paginator
from django.db import connection
from django.db.models import Model, QuerySet
from django.http import HttpRequest

COUNTED_EXACTLY = 10_000
MOST_DELETED_AT_ONCE = 20_000
NAMED_BEFORE_DELETING = 50


class EstimatingPaginator(Paginator[Model]):
    """PostgreSQL counts by reading every row, so a long list shows its planner's estimate."""

    object_list: Any

    @cached_property
    def count(self) -> int:
        rows = self.object_list.order_by().values("pk")
        if connection.vendor != "postgresql":
            return rows.count()
        counted = rows[: COUNTED_EXACTLY + 1].count()
        if counted <= COUNTED_EXACTLY:
            return counted
        return max(counted, json.loads(rows.explain(format="json"))[0]["Plan"]["Plan Rows"])


class LargeTableAdmin(admin.ModelAdmin[Any]):
    """Subclasses delete through a service, in `delete_queryset`."""

    paginator = EstimatingPaginator
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50
    actions: Any = ["delete_selected"]

    @admin.action(permissions=["delete"], description="Delete selected %(verbose_name_plural)s")
    def delete_selected(self, request: HttpRequest, queryset: QuerySet[Any]) -> Any:
        if queryset[MOST_DELETED_AT_ONCE:].exists():
            advice = f"Delete at most {MOST_DELETED_AT_ONCE:,} rows at once, or delete their whole data set."
            return self.message_user(request, advice, messages.ERROR)
        return delete_selected(self, request, queryset)

    def delete_model(self, request: HttpRequest, obj: Model) -> None:
        self.delete_queryset(request, self.model.objects.filter(pk=obj.pk))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, Any, Any, Any]:
        """Count what goes with them, where Django would load and list every rating."""
        doomed = list(objs)
        counts = {
            str(self.opts.verbose_name_plural): len(doomed),
            **self.also_deleted([obj.pk for obj in doomed]),
        }
        allowed = all(self.has_delete_permission(request, obj) for obj in doomed)
        names = [str(obj) for obj in doomed[:NAMED_BEFORE_DELETING]]
        return names, counts, set() if allowed else {self.opts.verbose_name}, []

    def also_deleted(self, ids: list[int]) -> dict[str, int]:
        return {}

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        term = search_term.strip()
        return self.search(queryset, term) if term else queryset, False

    def search(self, rows: QuerySet[Any], term: str) -> QuerySet[Any]:
        return rows


class MadeElsewhere:
    """For rows that staff may look at, but not add or edit."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

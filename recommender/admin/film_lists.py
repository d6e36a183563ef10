from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from recommender.admin.base import LargeTableAdmin, MadeElsewhere
from recommender.models import FilmList, ListEntry
from recommender.services.base.turns import Turns
from recommender.services.film_lists import keeping


@admin.register(FilmList)
class FilmListAdmin(MadeElsewhere, LargeTableAdmin):
    list_display = ["name", "owner", "group", "created_at"]
    list_select_related = ["owner", "group"]
    ordering = ["-pk"]
    fields = ["name", "owner", "group", "description", "films", "created_at"]
    view_on_site = False  # A list's page is open only to its owner and its group.
    search_fields = ["name"]
    search_help_text = "By a part of its name, or its owner’s whole username."

    @admin.display(description="films")
    def films(self, film_list: FilmList) -> int:
        return film_list.entries.count()

    def search(self, rows: QuerySet[FilmList], term: str) -> QuerySet[FilmList]:
        return rows.filter(Q(name__icontains=term) | Q(owner__username__iexact=term))

    def describe(self, row: FilmList) -> str:
        return f"{row.owner}: {row.name}"

    def also_deleted(self, ids: list[int]) -> dict[str, int]:
        return {"list entries": ListEntry.objects.filter(film_list__in=ids).count()}

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        turns = Turns()
        for film_list in queryset.select_related("owner"):
            with turns.take():
                keeping.delete_list(film_list.owner, film_list.pk)

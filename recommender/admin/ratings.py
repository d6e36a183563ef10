from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from recommender.admin.base import LargeTableAdmin
from recommender.models import Film, Rating, User
from recommender.services import browsing, ratings

FILMS_SEARCHED = 200


class MembersOnlyFilter(admin.SimpleListFilter):
    title = "who rated"
    parameter_name = "by"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("members", "Members")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Rating]) -> QuerySet[Rating]:
        return queryset.filter(user__in=User.objects.members()) if self.value() else queryset


@admin.register(Rating)
class RatingAdmin(LargeTableAdmin):
    list_display = ["id", "user", "film", "stars", "rated_at"]
    list_filter = [MembersOnlyFilter, "stars"]
    list_select_related = ["user", "film"]
    sortable_by = ["id"]  # Any other order would sort the whole table.
    ordering = ["-pk"]
    autocomplete_fields = ["user", "film"]
    search_fields = ["film__title"]
    search_help_text = "By a whole username, or by a film's title."

    def search(self, rows: QuerySet[Rating], term: str) -> QuerySet[Rating]:
        users = [*User.objects.members().filter(username__iexact=term), *User.objects.filter(username=term)]
        films = list(
            browsing.search(Film.objects.loaded(), term).values_list("pk", flat=True)[:FILMS_SEARCHED]
        )
        return rows.filter(Q(user__in=users) | Q(film__in=films))

    def save_model(self, request: HttpRequest, obj: Rating, form: Any, change: bool) -> None:
        ratings.save_rating(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Rating]) -> None:
        ratings.delete_ratings(queryset)

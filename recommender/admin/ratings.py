from contextlib import AbstractContextManager
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from recommender.admin.base import LargeTableAdmin
from recommender.models import Film, Rating, User
from recommender.services.base import changes
from recommender.services.base.turns import Turns, batches
from recommender.services.browsing import search
from recommender.services.histories import ratings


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
    search_help_text = 'By a whole username, or else by a film’s title. "Quotes" mean a title.'

    def search(self, rows: QuerySet[Rating], term: str) -> QuerySet[Rating]:
        users = list(User.objects.filter(username=term))
        if named := User.objects.named(term):
            users.append(named)
        if users:
            return rows.filter(user__in=users)
        return rows.filter(film__in=search.search_titles(Film.objects.loaded(), term.strip('"')).values("pk"))

    def describe(self, row: Rating) -> str:
        return f"{row.user}: {row.stars:g} ★ for {row.film}"

    def lock(self) -> AbstractContextManager[None]:
        return changes.film_removal()  # Whose rating it is, is not known until it is read.

    def save_model(self, request: HttpRequest, obj: Rating, form: Any, change: bool) -> None:
        if form.has_changed():
            ratings.save_rating(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Rating]) -> None:
        turns = Turns()
        for some in batches(list(queryset.order_by("user").values_list("pk", flat=True))):
            with turns.take():
                ratings.delete_ratings(Rating.objects.filter(pk__in=some))

from typing import Any

from django.contrib import admin
from django.db import models
from django.db.models import QuerySet
from django.http import HttpRequest

from recommender.admin.base import LargeTableAdmin
from recommender.models import Film, Rating
from recommender.services import additions, browsing, films, serving


class ProposedFilter(admin.SimpleListFilter):
    title = "approval"
    parameter_name = "waiting"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("yes", "Added by members, not yet listed")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Film]) -> QuerySet[Film]:
        return queryset.filter(status=Film.Status.PROPOSED) if self.value() else queryset


class GenreFilter(admin.SimpleListFilter):
    title = parameter_name = "genre"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(genre, genre) for genre in serving.current().genres]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Film]) -> QuerySet[Film]:
        genre = self.value()
        return queryset.filter(genres__has=genre) if genre else queryset


class DecadeFilter(admin.SimpleListFilter):
    title = parameter_name = "decade"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(str(decade), f"{decade}s") for decade in serving.current().decades]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Film]) -> QuerySet[Film]:
        decade = self.value() or ""
        return queryset.filter(year__range=(int(decade), int(decade) + 9)) if decade.isdecimal() else queryset


@admin.register(Film)
class FilmAdmin(LargeTableAdmin):
    fields = ["title", "other_titles", "year", "genres", "imdb_id", "tmdb_id", "poster_url"]
    list_display = ["title", "year", "genre_names", "imdb_id", "rating_count", "is_listed"]
    list_filter = [ProposedFilter, GenreFilter, DecadeFilter]
    actions = ["delete_selected", "approve"]
    search_fields = ["title"]
    search_help_text = "By any title, or by IMDb id."
    ordering = ["-rating_count", "pk"]
    formfield_overrides = {models.URLField: {"assume_scheme": "https"}}

    @admin.display(description="genres")
    def genre_names(self, film: Film) -> str:
        return ", ".join(film.genres)

    @admin.display(description="listed", boolean=True)
    def is_listed(self, film: Film) -> bool:
        return film.status == Film.Status.LISTED

    @admin.action(description="Approve: list for everyone")
    def approve(self, request: HttpRequest, queryset: QuerySet[Film]) -> None:
        self.message_user(request, f"Films newly listed: {additions.approve(queryset)}.")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Film]:
        return super().get_queryset(request).exclude(status=Film.Status.LOADING)

    def search(self, rows: QuerySet[Film], term: str) -> QuerySet[Film]:
        by_id = rows.filter(imdb_id=term)
        return by_id if by_id.exists() else browsing.search(rows, term)

    def save_model(self, request: HttpRequest, obj: Film, form: Any, change: bool) -> None:
        films.save_film(obj)

    def also_deleted(self, ids: list[int]) -> dict[str, int]:
        return {"ratings": Rating.objects.filter(film__in=ids).count()}

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Film]) -> None:
        films.delete_films(queryset)

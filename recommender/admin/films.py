from typing import Any

from django.contrib import admin, messages
from django.db import models
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from recommender.admin.base import LargeTableAdmin
from recommender.models import Film, Rating
from recommender.services import additions, browsing, films, merging, serving

MOST_MERGED = 10


class AttentionFilter(admin.SimpleListFilter):
    title = parameter_name = "attention"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("proposed", "Added by members, not yet listed"), ("alike", "Same title and year as another")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Film]) -> QuerySet[Film]:
        if self.value() == "alike":
            repeated = Film.objects.values("title", "year").annotate(n=Count("pk")).filter(n__gt=1)
            return queryset.filter(title__in=repeated.values("title"))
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
    list_filter = [AttentionFilter, GenreFilter, DecadeFilter]
    actions = ["delete_selected", "approve", "merge"]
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

    @admin.action(description="Merge into one film")
    def merge(self, request: HttpRequest, queryset: QuerySet[Film]) -> HttpResponse | None:
        chosen = list(queryset[: MOST_MERGED + 1])
        if not 2 <= len(chosen) <= MOST_MERGED:
            self.message_user(
                request, f"Choose from 2 to {MOST_MERGED} films that are the same.", messages.ERROR
            )
            return None
        keeper = next((film for film in chosen if str(film.pk) == request.POST.get("keep")), None)
        if keeper is None:
            context = {
                **self.admin_site.each_context(request),
                "title": "Which entry stays?",
                "films": chosen,
            }
            return render(request, "admin/merge.html", context)
        merging.merge_films(keeper, chosen)
        self.log_change(request, keeper, f"Merged {len(chosen) - 1} duplicates into it.")
        self.message_user(request, f"Merged into {keeper}.")
        return None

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

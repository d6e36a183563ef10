"""The diary, and logging or changing a viewing."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import date
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import formats, timezone
from django.views.decorators.http import require_safe

from recommender.formats.history.notes import LONGEST_NOTE
from recommender.formats.history.tags import LONGEST_TAG, LONGEST_TAGS, tags_as_text
from recommender.http.requests import film_for, form_page, member, next_page
from recommender.models import Film, Viewing
from recommender.services.browsing import years
from recommender.services.errors import Refusal
from recommender.services.histories import diary, diary_search
from recommender.web import tiles
from recommender.web.actions import action, offer_undo
from recommender.web.tiles import Tile

PAGE_SIZE = 100


class ViewingForm(forms.Form):
    """Each field comes back with what the page showed, so that only what was edited is saved."""

    watched_on = forms.DateField(
        label="Watched on", widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"), show_hidden_initial=True
    )
    note = forms.CharField(
        label="Note, for you alone",
        widget=forms.Textarea({"rows": 4}),
        required=False,
        max_length=LONGEST_NOTE,
        show_hidden_initial=True,
    )
    tags = forms.CharField(
        label="Tags",
        help_text="With commas between, such as: cinema, with family",
        required=False,
        max_length=LONGEST_TAGS,
        show_hidden_initial=True,
    )

    def __init__(self, data: Any = None, initial: dict[str, Any] | None = None) -> None:
        super().__init__(data, initial=initial or {"watched_on": timezone.localdate()})
        self.fields["watched_on"].widget.attrs |= {"min": diary.FIRST_DAY, "max": diary.latest_day()}

    def clean_tags(self) -> list[str]:
        return self.cleaned_data["tags"].split(",")


class EditForm(ViewingForm):
    is_rewatch = forms.BooleanField(label="I had seen it before", required=False, show_hidden_initial=True)

    def __init__(self, data: Any, viewing: Viewing) -> None:
        shown = {name: getattr(viewing, name) for name in self.base_fields}
        super().__init__(data, initial=shown | {"tags": tags_as_text(viewing.tags)})
        self.fields["watched_on"].required = viewing.watched_on is not None
        if diary.follows_another(viewing):
            del self.fields["is_rewatch"]

    def edits(self) -> dict[str, Any]:
        edits = {name: self.cleaned_data[name] for name in self.changed_data}
        if "note" in edits:
            edits["note_before"] = self.data.get(self["note"].html_initial_name)
        if "tags" in edits and (before := self.data.get(self["tags"].html_initial_name)) is not None:
            edits["tags_before"] = [tag.strip() for tag in before.split(",")]
        return edits


class MonthForm(forms.Form):
    year = forms.IntegerField(required=False, min_value=1, max_value=9999)
    month = forms.IntegerField(required=False, min_value=1, max_value=12)

    def days(self) -> tuple[date, ...]:
        """The first and the last, or none for the whole diary."""
        self.full_clean()
        year, month = self.cleaned_data.get("year"), self.cleaned_data.get("month")
        if not year:
            return ()
        return date(year, month or 1, 1), date(year, month or 12, monthrange(year, month or 12)[1])


class SearchForm(forms.Form):
    q = forms.CharField(label="The search", required=False, max_length=diary_search.LONGEST_SEARCH)
    tag = forms.CharField(label="The tag", required=False, max_length=LONGEST_TAG)

    def ids_among(self, viewings: QuerySet[Viewing]) -> list[int]:
        if not self.is_valid():
            return []
        return diary_search.matching_ids(viewings, self.cleaned_data["q"], self.cleaned_data["tag"])


@dataclass
class Line:
    viewing: Viewing
    tile: Tile

    @property
    def month(self) -> date | None:
        return self.viewing.watched_on and self.viewing.watched_on.replace(day=1)


@require_safe
@login_required
def overview(request: HttpRequest) -> HttpResponse:
    user, form = member(request), MonthForm(request.GET)
    days = form.days()
    viewings = diary.viewings_of(user, *days)
    search = SearchForm(request.GET)
    found = search.ids_among(viewings)
    page = tiles.page_of(request, found, len(found), PAGE_SIZE)
    shown = list(viewings.filter(pk__in=page.rows))
    film_ids = [own.film_id for own in shown if own.film_id]
    tile_of = {tile.film.pk: tile for tile in tiles.tiles_by_id(request, film_ids)}
    counts, year = years.months_of(user), days[0].year if days else None
    context = {
        "page": page,
        "total": len(found),
        "search": search,
        "is_searching": bool(search.errors) or any(search.cleaned_data.values()),
        "lines": [Line(own, tile_of[own.film_id]) for own in shown if own.film_id in tile_of],
        "years": counts,
        "year": year,
        "month": days[0] if days and form.cleaned_data.get("month") else None,
        "months": [(date(year, n, 1), count) for n, count in enumerate(counts.get(year, []), 1) if count]
        if year
        else [],
    }
    return render(request, "my/diary.html", context)


def viewings_of_film(request: HttpRequest, film: Film) -> QuerySet[Viewing]:
    return diary.viewings_of(member(request)).filter(film=film)


@form_page
@login_required
def log(request: HttpRequest, film_id: int) -> HttpResponse:
    """A refused form comes back on a page of its own, with its note."""
    film, form = film_for(request, film_id), ViewingForm(request.POST or None)
    try:
        if form.is_valid():
            _, statement = diary.log(member(request), film, **form.cleaned_data)
            day = formats.date_format(form.cleaned_data["watched_on"], "j F Y")
            offer_undo(request, statement, f"{film.title} is in your diary for {day}.")
            return redirect(next_page(request, "diary"))
    except Refusal as refusal:
        form.add_error(refusal.field, str(refusal))
    return render(
        request, "my/viewing.html", {"film": film, "form": form, "back": next_page(request, "diary")}
    )


@form_page
@login_required
def edit(request: HttpRequest, viewing_id: int) -> HttpResponse:
    viewing = get_object_or_404(diary.viewings_of(member(request)), pk=viewing_id)
    form, back = EditForm(request.POST or None, viewing), next_page(request, "diary")
    try:
        if form.is_valid():
            diary.change(member(request), viewing.pk, **form.edits())
            messages.success(request, "Saved.")
            return redirect(back)
    except Refusal as refusal:
        form.add_error(refusal.field, str(refusal))
    context = {"film": viewing.film, "viewing": viewing, "form": form, "back": back}
    return render(request, "my/viewing.html", context)


@action
def remove(request: HttpRequest, viewing_id: int) -> None:
    get_object_or_404(member(request).viewings, pk=viewing_id)
    offer_undo(request, diary.remove(member(request), viewing_id), "That viewing is out of your diary.")

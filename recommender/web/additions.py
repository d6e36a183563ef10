"""Adding a film that the catalogue lacks, and correcting it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from recommender.formats.matching.titles import parse_title, split_year
from recommender.http.requests import film_for, form_page, member
from recommender.models import Film
from recommender.models.films import FIRST_YEAR, LAST_YEAR
from recommender.services.catalogue.genres import genre_choices
from recommender.services.duplicates import mending
from recommender.services.errors import Refusal
from recommender.services.histories import additions


class FilmForm(forms.Form):
    title = forms.CharField(max_length=300)
    year = forms.IntegerField(min_value=FIRST_YEAR, max_value=LAST_YEAR)
    genres = forms.MultipleChoiceField(choices=lambda: [(g, g) for g in genre_choices()], required=False)
    is_different = forms.BooleanField(required=False)


@form_page
@login_required
def add_film(request: HttpRequest) -> HttpResponse:
    searched = request.GET.get("title", "")[:300]
    title, _, year = parse_title(searched)
    bare_title, last_number = split_year(title)
    if not year and last_number and last_number <= timezone.now().year + 1:  # Not "Blade Runner 2049".
        title, year = bare_title, last_number
    return _film_form(request, partial(additions.add_film, member(request)), {"title": title, "year": year})


@form_page
@login_required
def mend_film(request: HttpRequest, film_id: int) -> HttpResponse:
    user, film = member(request), film_for(request, film_id)
    try:
        mending.check_may_mend(user, film)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect(film)

    def save(**given: Any) -> Film:
        mended = mending.mend_film(user, film, **given)
        messages.success(request, f"Your film is now {mended}.")
        return mended

    return _film_form(request, save, {"title": film.title, "year": film.year, "genres": film.genres}, film)


def _film_form(
    request: HttpRequest, save: Callable[..., Film], initial: dict[str, Any], mended: Film | None = None
) -> HttpResponse:
    form = FilmForm(request.POST if request.method == "POST" else None, initial=initial)
    lookalikes = []
    try:
        if form.is_valid():
            given = dict(form.cleaned_data)
            return redirect(save(genre_names=given.pop("genres"), **given))
    except additions.Lookalikes as question:
        lookalikes = question.films
    except Refusal as refusal:
        form.add_error(refusal.field, str(refusal))
    context = {"form": form, "genres": genre_choices(), "lookalikes": lookalikes, "mended": mended}
    return render(request, "add_film.html", context)

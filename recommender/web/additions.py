"""Adding a film that the catalogue lacks."""

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from recommender.formats.titles import parse_title
from recommender.models.films import FIRST_YEAR, LAST_YEAR
from recommender.services import additions
from recommender.services.errors import Refusal
from recommender.web.requests import form_page, member


class FilmForm(forms.Form):
    title = forms.CharField(max_length=300)
    year = forms.IntegerField(min_value=FIRST_YEAR, max_value=LAST_YEAR)
    genres = forms.MultipleChoiceField(
        choices=lambda: [(g, g) for g in additions.genre_choices()], required=False
    )


@form_page
@login_required
def add_film(request: HttpRequest) -> HttpResponse:
    title, _, year = parse_title(request.GET.get("title", "")[:300])
    form = FilmForm(
        request.POST if request.method == "POST" else None, initial={"title": title, "year": year}
    )
    try:
        if form.is_valid():
            return redirect(additions.add_film(member(request), **form.cleaned_data))
    except Refusal as refusal:
        form.add_error(refusal.field, str(refusal))
    return render(request, "add_film.html", {"form": form, "genres": additions.genre_choices()})

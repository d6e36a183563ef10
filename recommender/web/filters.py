"""The filters above a list."""

from typing import Any

from django import forms
from django.http import HttpRequest

from recommender.engine.filters import DEEPEST, Filters
from recommender.models.films import FIRST_YEAR, LAST_YEAR
from recommender.services import recommendations, serving
from recommender.services.errors import Refusal
from recommender.services.recommendations import LONGEST, USUAL_LENGTH
from recommender.web import tiles
from recommender.web.requests import here


class FilterForm(forms.Form):
    genre = forms.MultipleChoiceField(label="Any of these", required=False)
    exclude_genre = forms.MultipleChoiceField(label="None of these", required=False)
    year_from = forms.IntegerField(
        label="From year", required=False, min_value=FIRST_YEAR, max_value=LAST_YEAR
    )
    year_to = forms.IntegerField(label="To year", required=False, min_value=FIRST_YEAR, max_value=LAST_YEAR)
    gems = forms.IntegerField(label="Hidden gems", required=False, min_value=0, max_value=DEEPEST)
    n = forms.IntegerField(label="The length", required=False, min_value=1, max_value=LONGEST)

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.GET)
        self.request, self.genres = request, serving.current().genres
        for name in ("genre", "exclude_genre"):
            self.fields[name].choices = [(genre, genre) for genre in self.genres]  # type: ignore[attr-defined]
        self.filters, self.length = Filters(), USUAL_LENGTH

    def clean(self) -> None:
        given = dict(self.cleaned_data)
        self.length = given.pop("n", None) or USUAL_LENGTH
        try:
            self.filters = recommendations.filters_from(**given)
        except Refusal as refusal:
            self.add_error(refusal.field, str(refusal))

    def context(self, shown: list[tiles.Tile]) -> dict[str, Any]:
        has_more = len(shown) == self.length < LONGEST
        longer = min(self.length + USUAL_LENGTH, LONGEST)
        return {
            "form": self,
            "tiles": shown,
            "here": tiles.here_holding(self.request, shown),
            "more": here(self.request, n=longer, shown=tiles.places_of(shown)) if has_more else None,
        }

"""A member's lasting preferences, and their choice of method."""

from heapq import nlargest
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_safe

from recommender.http.requests import member
from recommender.models import User
from recommender.models.users import ALGORITHMS
from recommender.services.accounts import members, preferences
from recommender.services.errors import Refusal
from recommender.services.recommending import live_model, together
from recommender.web.actions import action
from recommender.web.filters import COMMONEST
from recommender.web.methods import ABOUT


class PreferencesForm(forms.Form):
    """What a member has chosen stays on offer, even while no film here has it."""

    hidden_genres = forms.MultipleChoiceField(label="Genres never to show", required=False)
    languages = forms.MultipleChoiceField(label="Only in these languages", required=False)
    only_library = forms.BooleanField(label="Only films in my library", required=False)

    def __init__(self, user: User, data: QueryDict | None = None) -> None:
        super().__init__(data, initial={name: getattr(user, name) for name in self.base_fields})
        for box in self.fields.values():
            box.show_hidden_initial = True
        served = live_model.current()
        catalogue = served.recommender.catalogue
        film_counts = catalogue.languages.totals(catalogue.listed)
        commonest = nlargest(COMMONEST, film_counts, film_counts.__getitem__)
        self.genres = sorted({*served.genres, *user.hidden_genres})
        self.usual_languages = list(dict.fromkeys([*commonest, *user.languages]))
        self.other_languages = sorted(film_counts.keys() - set(self.usual_languages))
        offered = {"hidden_genres": self.genres, "languages": [*film_counts, *user.languages]}
        for field, names in offered.items():
            self.fields[field].choices = [(name, name) for name in names]  # type: ignore[attr-defined]

    def edits(self) -> dict[str, Any]:
        """The boxes that were ticked or cleared on this page, applied to what is stored now."""
        if self["only_library"].html_initial_name not in self.data:
            return self.cleaned_data
        edits = {name: self.cleaned_data[name] for name in self.changed_data}
        for name in edits.keys() - {"only_library"}:
            shown = set(self.data.getlist(self[name].html_initial_name))  # type: ignore[attr-defined]
            ticked, cleared = set(edits[name]) - shown, shown - set(edits[name])
            edits[name] = sorted(ticked.union(self.initial[name]) - cleared)
        return edits

    def hidden_copies(self) -> list[str]:
        return [field.as_hidden(only_initial=True) for field in self]


@require_safe
@login_required
def overview(request: HttpRequest) -> HttpResponse:
    user = member(request)
    context = {
        "form": PreferencesForm(user),
        "has_library": together.has_library([user]),
        "methods": [(name, label, ABOUT[name].summary) for name, label in ALGORITHMS.items()],
    }
    return render(request, "account/preferences.html", context)


@action
def save(request: HttpRequest) -> None:
    form = PreferencesForm(member(request), request.POST)
    if not form.is_valid():
        raise Refusal("No film here has one of those genres or languages any more, so nothing changed.")
    preferences.set_preferences(member(request), **form.edits())
    messages.success(request, "Your preferences are saved.")


@action
def choose_method(request: HttpRequest) -> None:
    user = member(request)
    members.choose_algorithm(user, request.POST.get("algorithm", ""))
    messages.success(request, f"Your top 10 is now chosen by {ALGORITHMS[user.algorithm]}.")

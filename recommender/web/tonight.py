"""Three films for tonight, and the films that were passed over."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import formats, timezone
from django.views.decorators.http import require_safe

from recommender.engine.lists.filters import OLDEST_VIEWER
from recommender.engine.moods import MOODS
from recommender.formats.asking.requests import LONGEST_REQUEST
from recommender.http.requests import film_for, member
from recommender.models import FilmList
from recommender.services import groups
from recommender.services.asking import tonight
from recommender.services.errors import Refusal
from recommender.services.film_lists import keeping
from recommender.services.histories import marks
from recommender.services.recommending import together
from recommender.web import groups as group_pages
from recommender.web import tiles
from recommender.web.actions import action
from recommender.web.filters import ToneForm
from recommender.web.tiles import page_of

LENGTHS = [("", "Any length"), ("90", "1½ hours"), ("120", "2 hours"), ("150", "2½ hours")]
MOOD_CHOICES = [("", "Any"), *((name, mood.tone.label) for name, mood in MOODS.items())]


class EveningForm(ToneForm):
    companion = forms.MultipleChoiceField(
        label="Who is watching with you?",
        required=False,
        error_messages={"invalid_choice": "You are in no group with %(value)s."},
    )
    runtime_max = forms.TypedChoiceField(
        label="How long have you got?", choices=LENGTHS, coerce=int, empty_value=None, required=False
    )
    mood = forms.ChoiceField(label="In the mood for", choices=MOOD_CHOICES, required=False)
    q = forms.CharField(label="Or in your own words", required=False, max_length=LONGEST_REQUEST)
    age = forms.IntegerField(label="Youngest viewer", required=False, min_value=0, max_value=OLDEST_VIEWER)
    watchlists = forms.BooleanField(label="Only from our watchlists", required=False)
    list = forms.ModelChoiceField(
        FilmList.objects.none(),
        label="From a list",
        required=False,
        error_messages={"invalid_choice": "That list has been deleted, or is not shared with you."},
    )
    anywhere = forms.BooleanField(label="Also films outside the library", required=False)

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.GET)
        self.user = member(request)
        self.names = list(groups.companions_of(self.user).values_list("username", flat=True))
        self.fields["companion"].choices = [(name, name) for name in self.names]  # type: ignore[attr-defined]
        lists = keeping.lists_of(self.user)
        self.fields["list"].queryset = lists  # type: ignore[attr-defined]
        self.lists = [(str(pk), name) for pk, name in lists.values_list("pk", "name")]

    def clean(self) -> None:
        try:
            self.audience = tonight.audience_of(self.user, self.cleaned_data.get("companion", []))
        except Refusal as refusal:
            self.add_error(refusal.field, str(refusal))


@require_safe
@login_required
def choose(request: HttpRequest) -> HttpResponse:
    form = EveningForm(request)
    if not form.is_valid():
        return render(request, "tonight.html", {"form": form}, status=400)
    given, audience = form.cleaned_data, form.audience
    has_library = together.has_library(audience.members)
    in_library = False if given["anywhere"] else None
    filters = tonight.filters_for(
        audience, given["runtime_max"], given["age"], in_library, given["tone"], given["acclaimed"]
    )
    choice = tonight.choose(audience, filters, given["mood"], given["q"], given["watchlists"], given["list"])
    if choice.picks:
        shown = tiles.recommended_tiles(request, [choice.picks[film_id] for film_id in choice.film_ids])
    else:
        shown = group_pages.joint_tiles(request, audience, choice.film_ids)
    for tile in shown:
        tile.label = choice.labels.get(tile.film.pk, "")
    youngest = min((age for age in (given["age"], audience.age_limit) if age is not None), default=None)
    context = {"form": form, "audience": audience, "has_library": has_library, "filters": filters}
    context |= {"youngest": youngest, "why_none": choice.note, "understood": choice.understood}
    context["notices"] = choice.notices
    context["mood"] = MOODS[given["mood"]].tone.label if given["mood"] else ""
    context["asking"] = groups.groups_asking(form.user).first() if form.names else None
    return render(request, "tonight.html", tiles.grid_context(request, shown) | context)


@action
def rest(request: HttpRequest, film_id: int) -> None:
    film = film_for(request, film_id)
    marks.rest(member(request), film)
    text = f"{film.title} is off your lists for {marks.WEEKS} weeks."
    messages.success(request, text, extra_tags=reverse("end-rest", args=[film.pk]))


@action
def end_rest(request: HttpRequest, film_id: int) -> None:
    film = film_for(request, film_id)
    marks.end_rest(member(request), film)
    messages.success(request, f"{film.title} is no longer resting.")


@require_safe
@login_required
def resting(request: HttpRequest) -> HttpResponse:
    ends = dict(marks.rests_of(member(request)).values_list("film", "until"))
    page = page_of(request, list(ends), len(ends))
    shown = tiles.tiles_in_place(request, page.rows)
    for tile in shown:
        tile.note = f"Rests until {formats.date_format(timezone.localdate(ends[tile.film.pk]), 'j F')}"
    context = {"page": page, "total": len(ends), "weeks": marks.WEEKS}
    return render(request, "my/resting.html", tiles.grid_context(request, shown) | context)

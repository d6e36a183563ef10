"""All of a member's lists, and making, editing, sharing and deleting one."""

from collections import defaultdict

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import F, QuerySet, Window
from django.db.models.functions import RowNumber
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from recommender.http.requests import form_page, member
from recommender.models import FilmList
from recommender.services import groups
from recommender.services.errors import Refusal
from recommender.services.film_lists import entries, keeping
from recommender.services.film_lists.progress import progress_of
from recommender.web import tiles
from recommender.web.actions import action, asked_first
from recommender.web.film_lists.access import own_list

PAGE_SIZE = 18
POSTERS = 4


class NameForm(forms.Form):
    name = forms.CharField(max_length=keeping.LONGEST_NAME, show_hidden_initial=True)


class ListForm(NameForm):
    """Each field comes back with what the page showed, so that only what was edited is saved."""

    description = forms.CharField(
        widget=forms.Textarea({"rows": 5}), required=False, show_hidden_initial=True
    )


class SearchForm(forms.Form):
    q = forms.CharField(required=False, max_length=keeping.LONGEST_NAME)
    group = forms.IntegerField(required=False, min_value=1)

    def lists_found(self, lists: QuerySet[FilmList]) -> QuerySet[FilmList]:
        if not self.is_valid():
            return lists.none()
        group_id = self.cleaned_data["group"]
        lists = lists.filter(group__pk=group_id) if group_id else lists
        return lists.filter(name__icontains=self.cleaned_data["q"]).select_related("owner", "group")


def made_from(request: HttpRequest, form: NameForm) -> FilmList | None:
    """The new list, or else None, and the form says why."""
    try:
        return keeping.make_list(member(request), **form.cleaned_data) if form.is_valid() else None
    except Refusal as refusal:
        form.add_error(refusal.field, str(refusal))
        return None


@form_page
@login_required
def overview(request: HttpRequest) -> HttpResponse:
    user, form = member(request), ListForm(request.POST or None)
    if film_list := made_from(request, form):
        return redirect(film_list)
    search = SearchForm(request.GET)
    found = search.lists_found(keeping.lists_of(user))
    total = found.count()
    page = tiles.page_of(request, found.defer("description"), total, PAGE_SIZE)
    progress, posters = progress_of(user, page.rows), _first_tiles(request, page.rows)
    context = {
        "form": form,
        "page": page,
        "total": total,
        "is_narrowed": search.has_changed(),
        "summaries": [(own, progress[own.pk], posters[own.pk]) for own in page.rows],
    }
    return render(request, "lists/overview.html", context)


def _first_tiles(request: HttpRequest, lists: list[FilmList]) -> dict[int, list[tiles.Tile]]:
    place = Window(RowNumber(), partition_by=F("film_list"), order_by=["position", "pk"])
    shown = entries.shown_to(member(request)).filter(film_list__in=lists)
    firsts = list(shown.alias(place=place).filter(place__lte=POSTERS).values_list("film_list", "film"))
    tile_of = {tile.film.pk: tile for tile in tiles.tiles_by_id(request, [film for _, film in firsts])}
    by_list = defaultdict(list)
    for list_id, film_id in firsts:
        if film_id in tile_of:
            by_list[list_id].append(tile_of[film_id])
    return by_list


@form_page
@login_required
def edit(request: HttpRequest, list_id: int) -> HttpResponse:
    film_list = own_list(request, list_id)
    stored = {"name": film_list.name, "description": film_list.description}
    form = ListForm(request.POST or None, initial=stored)
    try:
        if form.is_valid():
            edits = {name: form.cleaned_data[name] for name in form.changed_data}
            keeping.change_list(member(request), list_id, **edits)
            messages.success(request, "Saved.")
            return redirect(film_list)
    except Refusal as refusal:
        form.add_error(refusal.field, str(refusal))
    return render(request, "lists/edit.html", {"film_list": film_list, "form": form})


def _ask_to_share(request: HttpRequest, list_id: int) -> HttpResponse:
    context = {"film_list": own_list(request, list_id), "groups": groups.groups_of(member(request))}
    return render(request, "lists/share.html", context)


@asked_first(_ask_to_share)
@action
def share(request: HttpRequest, list_id: int) -> HttpResponse:
    user, film_list = member(request), own_list(request, list_id)
    choices = {"none": None} | {str(group.pk): group for group in user.watch_groups.all()}
    if (chosen := request.POST.get("group")) not in choices:
        raise Refusal(keeping.NOT_THEIR_GROUP)
    group = choices[chosen]
    keeping.change_list(user, list_id, group=group)
    messages.success(request, f"The list is shared with “{group}”." if group else "The list is private.")
    return redirect(film_list)


def _ask_to_delete(request: HttpRequest, list_id: int) -> HttpResponse:
    return render(request, "lists/delete.html", {"film_list": own_list(request, list_id)})


@asked_first(_ask_to_delete)
@action
def delete(request: HttpRequest, list_id: int) -> HttpResponse:
    film_list = own_list(request, list_id)
    keeping.delete_list(member(request), list_id)
    messages.success(request, f"Deleted “{film_list.name}”.")
    return redirect("lists")

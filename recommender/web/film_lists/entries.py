"""Putting a film on a list or taking it off, and the page on which a film's lists are chosen."""

from collections.abc import Mapping

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from recommender.http.requests import film_for, form_page, here, member, next_page
from recommender.models import Film, FilmList, ListEntry, User
from recommender.services.film_lists import entries, keeping
from recommender.web import tiles
from recommender.web.actions import action
from recommender.web.film_lists.access import list_for
from recommender.web.film_lists.keeping import NameForm, SearchForm, made_from

PAGE_SIZE = 40


def lists_with(user: User, film: Film) -> QuerySet[FilmList]:
    return keeping.lists_of(user).filter(pk__in=ListEntry.objects.filter(film=film).values("film_list"))


@form_page
@login_required
def choose_lists(request: HttpRequest, film_id: int) -> HttpResponse:
    user, film, form = member(request), film_for(request, film_id), NameForm(request.POST or None)
    if film_list := made_from(request, form):
        _add(request, film_list, film)
        return redirect(here(request, q=None, page=None, having=None))
    search, having = SearchForm(request.GET), lists_with(user, film)
    found = search.lists_found(having if request.GET.get("having") else keeping.lists_of(user))
    page = tiles.page_of(request, found.defer("description"), found.count(), PAGE_SIZE)
    adder_ids = dict(
        ListEntry.objects.filter(film=film, film_list__in=page.rows).values_list("film_list", "added_by")
    )
    context = {
        "film": film,
        "form": form,
        "page": page,
        "rows": [_row(user, own, film, adder_ids) for own in page.rows],
        "having": having.count(),
        "is_narrowed": search.has_changed() or request.GET.get("having"),
        "back": next_page(request) if request.GET.get("next") else film.get_absolute_url(),
    }
    return render(request, "lists/chooser.html", context)


def _row(
    user: User, film_list: FilmList, film: Film, adder_ids: Mapping[int, int | None]
) -> tuple[FilmList, bool, str]:
    """The list, whether it has the film, and the address that changes that, if this member may."""
    if film_list.pk not in adder_ids:
        return film_list, False, reverse("add-to-list", args=[film_list.pk, film.pk])
    may_remove = entries.may_remove(user, film_list, adder_ids[film_list.pk])
    return film_list, True, reverse("remove-from-list", args=[film_list.pk, film.pk]) if may_remove else ""


@action
def add(request: HttpRequest, list_id: int, film_id: int) -> None:
    _add(request, list_for(request, list_id), film_for(request, film_id))


def _add(request: HttpRequest, film_list: FilmList, film: Film) -> None:
    if entries.add_film(member(request), film_list.pk, film):
        undo = reverse("remove-from-list", args=[film_list.pk, film.pk]) + "?undoing=on"
        messages.success(request, f"{film.title} is on “{film_list.name}”.", extra_tags=undo)
    else:
        messages.success(request, f"{film.title} is on “{film_list.name}” already.")


@action
def remove(request: HttpRequest, list_id: int, film_id: int) -> None:
    film_list, film = list_for(request, list_id), film_for(request, film_id)
    was_there = entries.remove_film(member(request), list_id, film)
    can_undo = was_there and "undoing" not in request.GET
    undo = reverse("put-back-on-list", args=[list_id, film.pk]) if can_undo else ""
    messages.success(request, f"{film.title} is off “{film_list.name}”.", extra_tags=undo)


@action
def put_back(request: HttpRequest, list_id: int, film_id: int) -> None:
    film_list, film = list_for(request, list_id), film_for(request, film_id)
    entries.put_back(member(request), list_id, film)
    messages.success(request, f"{film.title} is back on “{film_list.name}”.")

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from recommender.http.requests import member
from recommender.models import FilmList
from recommender.services.film_lists import keeping


def list_for(request: HttpRequest, list_id: int) -> FilmList:
    """One of their own, or one that is shared with them."""
    return get_object_or_404(keeping.lists_of(member(request)).select_related("owner", "group"), pk=list_id)


def own_list(request: HttpRequest, list_id: int) -> FilmList:
    return get_object_or_404(member(request).film_lists.select_related("group"), pk=list_id)

"""Asking before a change that has no undo: the address shows the question, and a POST to it acts."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse

from recommender.http.requests import form_page

View = Callable[..., HttpResponse]


def asked_first(question: View) -> Callable[[View], View]:
    """Give an action a page, which any request but a POST gets."""
    ask = login_required(question)

    def decorate(act: View) -> View:
        @form_page
        @wraps(act)
        def view(request: HttpRequest, **kwargs: Any) -> HttpResponse:
            return act(request, **kwargs) if request.method == "POST" else ask(request, **kwargs)

        return view

    return decorate

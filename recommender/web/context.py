from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from recommender.services import serving


def site(request: HttpRequest) -> dict[str, Any]:
    return {"served": SimpleLazyObject(serving.current), "signup": settings.SIGNUP}

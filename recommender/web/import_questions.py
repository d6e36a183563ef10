"""Asking how a file is to be read."""

from django import forms
from django.http import HttpRequest

from recommender.formats.history import Question
from recommender.formats.history.questions import HIGHEST_TOP_MARK
from recommender.http.requests import own_import
from recommender.services.errors import Refusal
from recommender.services.library import imports
from recommender.web.actions import action


@action
def answer(request: HttpRequest, import_id: int) -> None:
    member_import = own_import(request, import_id)
    question = imports.open_question(member_import)
    if not question:  # It may have been held for a question that an upgrade has made needless.
        imports.answer(member_import)
        return
    # A form that is sent twice must not answer the next question.
    if request.POST.get("part", "") != question.part:
        return
    # "Other" sends an empty scale, and the number is in the box beside it.
    if question.field in request.POST:
        value = _checked(question, request.POST[question.field] or request.POST.get("top_mark", ""))
        answers = question.answered(value, for_all_parts="for_all_parts" in request.POST)
        imports.answer(member_import, **answers)


def _checked(question: Question, given: str) -> str | int:
    if question.field != "scale":
        if given not in question.choices:
            raise Refusal("Choose one of the answers.")
        return given
    try:
        return int(forms.IntegerField(min_value=1, max_value=HIGHEST_TOP_MARK).clean(given))
    except forms.ValidationError:
        raise Refusal(f"A top mark is a whole number from 1 to {HIGHEST_TOP_MARK:,}.") from None

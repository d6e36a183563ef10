"""A request that only reads asks each question once."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Answer = TypeVar("Answer")

_answers: ContextVar[dict[Hashable, Any] | None] = ContextVar("answers", default=None)


@contextmanager
def only_reading() -> Iterator[None]:
    before = _answers.set({})
    try:
        yield
    finally:
        _answers.reset(before)


def once(question: Hashable, find_out: Callable[[], Answer]) -> Answer:
    answers = _answers.get()
    if answers is None:
        return find_out()
    if question not in answers:
        answers[question] = find_out()
    return answers[question]


def forget() -> None:
    if answers := _answers.get():
        answers.clear()

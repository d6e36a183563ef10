import secrets
from collections.abc import Iterable
from typing import Any

from django import forms
from django.db import models


def new_stamp() -> str:
    return secrets.token_hex(8)


def names_in(stored: str | None) -> list[str]:
    return stored[1:-1].split("\n") if stored else []


class LinesFormField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return NameListField().to_python(initial) != NameListField().to_python(data)


class NameListField(models.Field[Iterable[str], list[str]]):
    """A list of names, stored one a line so that both databases can search it: `genres__has="Drama"`."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **{"default": list, "blank": True, **kwargs})

    def get_internal_type(self) -> str:
        return "TextField"

    def to_python(self, value: Any) -> list[str]:
        names = value.split("\n") if isinstance(value, str) else value or []
        return list(dict.fromkeys(" ".join(name.split()) for name in names if name.strip()))

    def from_db_value(self, value: str | None, *_: Any) -> list[str]:
        return names_in(value)

    def get_prep_value(self, value: Any) -> str:
        names = self.to_python(value)
        return "\n".join(["", *names, ""]) if names else ""

    def value_to_string(self, obj: models.Model) -> str:
        return "\n".join(self.value_from_object(obj))

    def formfield(self, *args: Any, **kwargs: Any) -> Any:
        widget = forms.Textarea(attrs={"rows": 4})
        return super().formfield(form_class=LinesFormField, widget=widget, show_hidden_initial=False)


@NameListField.register_lookup
class Has(models.lookups.Contains):
    lookup_name = "has"

    def process_rhs(self, qn: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [f"%\n{connection.ops.prep_for_like_query(self.rhs)}\n%"]

    def get_rhs_op(self, connection: Any, rhs: str) -> str:
        return connection.operators["contains"] % rhs

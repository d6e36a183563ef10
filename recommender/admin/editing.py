"""A change form saves what its author changed since opening it, and leaves the rest as it is now."""

from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.safestring import SafeString

from recommender.services.base import changes


class EditsOnlyAdmin(admin.ModelAdmin[Any]):
    """The base of every admin whose rows can be changed."""

    def lock(self) -> AbstractContextManager[None]:
        """What keeps a row's other writers out while it is read, checked and saved."""
        return changes.catalogue_write()

    def lock_for(self, request: HttpRequest) -> AbstractContextManager[None]:
        return self.lock() if request.method == "POST" else nullcontext()

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        with self.lock_for(request):
            return super().changeform_view(request, *args, **kwargs)

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change=change, **kwargs)
        return type(form.__name__, (EditsOnlyForm, form), {}) if obj else form


class RememberingField(forms.BoundField):
    """A field that is drawn with a hidden copy of what it first showed."""

    @property
    def _where_sent(self) -> tuple[Any, Any, str]:
        return self.form.data, self.form.files, self.html_initial_name

    @property
    def has_copy(self) -> bool:
        return not self.field.hidden_widget().value_omitted_from_data(*self._where_sent)

    @cached_property
    def is_untouched(self) -> bool:
        if not self.field.show_hidden_initial or not self.has_copy:
            return False
        copy = self.field.hidden_widget().value_from_datadict(*self._where_sent)
        # Django takes a value that is no longer valid, such as a merged film's id, for a change.
        return self.data == copy or not self._has_changed()  # type: ignore[attr-defined]

    def __str__(self) -> SafeString:
        """In a form that is shown again, an untouched field starts afresh from what is stored."""
        if self.is_untouched:
            afresh = forms.Form(initial={self.name: self.initial})
            return forms.BoundField(afresh, self.field, self.name).__html__()
        return super().__str__()

    __html__ = __str__


class EditsOnlyForm(forms.BaseModelForm[Any]):
    """An untouched field is not in `changed_data`, and has the stored value in `cleaned_data`."""

    bound_field_class = RememberingField

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        columns = {column.name for column in self.instance._meta.fields}
        self.untouched: set[str] = set()
        for bound in self:
            assert isinstance(bound, RememberingField)
            is_editable = bound.name in columns and not bound.field.disabled
            bound.field.show_hidden_initial = is_editable and (bound.has_copy or not self.is_bound)
            if bound.is_untouched:
                self.untouched.add(bound.name)

    @cached_property
    def changed_data(self) -> list[str]:
        return [name for name in super().changed_data if name not in self.untouched]

    def clean(self) -> Any:
        for name in self.untouched:
            self.errors.pop(name, None)
            self.cleaned_data[name] = getattr(self.instance, name)
        return super().clean()

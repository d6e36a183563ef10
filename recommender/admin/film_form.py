from typing import Any

from django import forms
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from recommender.formats.records import FilmRecord
from recommender.models import Film
from recommender.services.catalogue import identity

_NAMING = {"title", "year", "imdb_id", "tmdb_id", "wikidata_id"}


class FilmForm(forms.ModelForm[Film]):
    """Asks before it lets one film be entered twice."""

    is_different = forms.BooleanField(
        label="It is a different film", required=False, widget=forms.HiddenInput
    )

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if self.errors or not _NAMING.intersection(self.changed_data):
            return given
        if self.instance.status == Film.Status.PRIVATE:  # Its client says which film it is.
            return given
        others = Film.objects.public().exclude(pk=self.instance.pk)
        owners = list(others.filter(imdb_id=given["imdb_id"])) if given["imdb_id"] else []
        if owners and "imdb_id" in self.changed_data:
            self.add_error("imdb_id", format_html("{} has this id. Edit or merge that one.", _links(owners)))
            return given
        ids = {name: given[name] for name in ("imdb_id", "tmdb_id", "wikidata_id")}
        record = FilmRecord("", given["title"], given["year"], **ids)
        if not given["is_different"] and (question := self._question(record, others)):
            self.fields["is_different"].widget = forms.CheckboxInput()
            advice = "tick “It is a different film” and save again."
            self.add_error(None, format_html("{} If not, {}", question, advice))
        return given

    def _question(self, record: FilmRecord, others: QuerySet[Film]) -> str:
        for name in ("tmdb_id", "wikidata_id"):
            value = getattr(record, name)
            if value and name in self.changed_data and (owners := list(others.filter(**{name: value}))):
                return format_html("{} has this {}. Is it the same film?", _links(owners), self[name].label)
        lookalikes = identity.lookalikes_of(record, others)
        return format_html("Did you mean {}?", _links(lookalikes)) if lookalikes else ""


def _links(films: list[Film]) -> str:
    pages = ((reverse("admin:recommender_film_change", args=[film.pk]), film) for film in films)
    return format_html_join(" or ", '<a href="{}">{}</a>', pages)

"""A form that was opened before its row changed saves only what its author changed."""

from datetime import UTC, date, datetime

import pytest
from django.contrib import admin
from django.db import connection
from django.urls import reverse

from recommender.models import Film, Rating, SiteOptions, User
from recommender.services.base import changes
from recommender.services.duplicates import merges
from recommender.services.histories import ratings
from tests.support.fixtures import add_films
from tests.support.forms import as_sent

MEANWHILE = {
    User: {"is_active": False, "email": "new@example.org", "age_limit": 12, "username": "adeline"},
    Film: {"imdb_id": "tt0078748", "tmdb_id": 348, "directors": ["R. Scott"], "released": date(1979, 5, 25)},
    Rating: {"stars": 1.5, "rated_at": datetime(2024, 3, 1, 12, 0, 0, 123456, UTC)},
    SiteOptions: {"allows_letterboxd": True, "media_server_url": "https://films.example.org"},
}


@pytest.fixture
def rows(ada):
    (film,) = add_films(("Alien", 1979, ("Huitième passager",), ("Horror", "Sci-Fi")))
    ratings.rate(ada, film, 4)
    options = SiteOptions.current()
    options.save()
    return {User: ada, Film: film, Rating: ada.ratings.get(), SiteOptions: options}


def page_of(row):
    return reverse(f"admin:recommender_{row._meta.model_name}_change", args=[row.pk])


def stored(row):
    return type(row).objects.filter(pk=row.pk)


def test_every_admin_that_can_change_a_row_is_checked_here(staff):
    request = staff.get("/admin/").wsgi_request
    editable = {model for model, own in admin.site._registry.items() if own.has_change_permission(request)}
    assert editable == MEANWHILE.keys()


@pytest.mark.parametrize("model", MEANWHILE)
def test_an_untouched_form_changes_nothing(staff, rows, model, monkeypatch):
    row, model_admin = rows[model], admin.site.get_model_admin(model)
    form = as_sent(staff.get(page_of(row)))
    stored(row).update(**MEANWHILE[model])
    before, save_model, saved = stored(row).values().get(), model_admin.save_model, []

    def watched(request, obj, form, change):
        changes.require_lock("accounts" if model is User else "catalogue")
        saved.append((form.changed_data, {name: form.cleaned_data[name] for name in MEANWHILE[model]}))
        save_model(request, obj, form, change)

    monkeypatch.setattr(model_admin, "save_model", watched)
    assert staff.post(page_of(row), form).status_code == 302
    assert saved == [([], MEANWHILE[model])]
    assert stored(row).values().get() == before


def test_edits_last_through_a_form_that_is_shown_again(staff, ada):
    form = as_sent(staff.get(page_of(ada)))
    stored(ada).update(age_limit=12)
    refused = staff.post(page_of(ada), form | {"username": "adeline", "email": "nonsense"})
    again = as_sent(refused)
    assert (again["username"], again["age_limit"]) == (["adeline"], ["12"])
    stored(ada).update(is_active=False, age_limit=15)
    staff.post(page_of(ada), again | {"email": "a@example.org"})
    now = stored(ada).values_list("username", "email", "is_active", "age_limit").get()
    assert now == ("adeline", "a@example.org", False, 15)


def test_a_box_can_be_cleared(staff, ada):
    form = as_sent(staff.get(page_of(ada)))
    del form["is_active"]
    staff.post(page_of(ada), form)
    assert not stored(ada).get().is_active


def test_a_post_without_hidden_copies_means_all_that_it_says(staff, ada):
    stored(ada).update(age_limit=12)
    again = as_sent(staff.post(page_of(ada), {"username": "adeline", "email": "nonsense"}))
    staff.post(page_of(ada), again | {"email": ""})
    assert stored(ada).values_list("username", "is_active", "age_limit").get() == ("adeline", False, None)


def test_an_edit_is_checked_against_what_is_stored_now(staff, ada):
    form = as_sent(staff.get(page_of(ada)))
    stored(ada).update(age_limit=12)
    assert "cannot have both" in staff.post(page_of(ada), form | {"is_staff": "on"}).text


def test_the_password_hash_is_not_among_the_copies(staff, ada):
    assert ada.password not in staff.get(page_of(ada)).text


def test_a_rating_follows_its_film_through_a_merge(staff, rows):
    form = as_sent(staff.get(page_of(rows[Rating])))
    (keeper,) = add_films(("Alien: The Director's Cut", 1979))
    merges.merge_films(keeper, [rows[Film]])
    staff.post(page_of(rows[Rating]), form | {"stars": "2.0"})
    assert Rating.objects.values_list("film", "stars").get() == (keeper.pk, 2)


@pytest.mark.parametrize(
    ("path", "form"),
    [
        ("change", {"username": "adeline", "is_active": "on"}),
        ("password", {"password1": "a-new-phrase", "password2": "a-new-phrase", "usable_password": "true"}),
    ],
)
def test_a_members_own_save_during_staffs_is_kept(staff, ada, path, form):
    def member_saves_first(execute, sql, *rest):
        if sql.startswith('UPDATE "recommender_user"'):
            execute("UPDATE recommender_user SET algorithm = 'popular'", None, *rest[1:])
        return execute(sql, *rest)

    with connection.execute_wrapper(member_saves_first):
        assert staff.post(f"/admin/recommender/user/{ada.pk}/{path}/", form).status_code == 302
    assert stored(ada).get().algorithm == "popular"

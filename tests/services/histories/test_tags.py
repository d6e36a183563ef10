"""Tags on viewings, and searching the diary."""

import re
from datetime import date
from html import unescape

import pytest

from recommender.models import Film, Statement, Viewing
from recommender.services import imports
from recommender.services.histories import diary, standings
from recommender.web import diary as diary_pages
from tests.support.fixtures import add_films, export_text, import_text, make_member

PATH = "/api/v1/me/diary/"
DAY = date(2024, 3, 9)


@pytest.fixture
def heat(db):
    return add_films(("Heat", 1995))[0]


def tags_of(user):
    return list(user.viewings.order_by("pk").values_list("tags", flat=True))


def import_diary(user, tags):
    text = "Date,Name,Year,Letterboxd URI,Rating,Rewatch,Tags,Watched Date\n"
    return import_text(user, f'{text}{DAY},Heat,1995,https://boxd.it/a1,,,"{tags}",{DAY}', "diary.csv")


def test_the_api_sets_adds_and_clears_tags(api, ada, heat):
    sent = {"movie_id": heat.pk, "watched_on": str(DAY), "tags": [" 35  mm", "Cinema", "cinema"]}
    first = api.post(PATH, sent, format="json").json()
    again = api.post(PATH, sent | {"tags": ["CINEMA", "late"]}, format="json")
    assert (first["tags"], again.status_code) == (["35 mm", "Cinema"], 200)
    assert tags_of(ada) == [["35 mm", "Cinema", "late"]]
    path = f"{PATH}{first['id']}/"
    assert api.patch(path, {"note": "Loud."}, format="json").json()["tags"] == ["35 mm", "Cinema", "late"]
    for wrong in (["a,b"], ["x" * 101], list(map(str, range(51))), "cinema", [1]):
        reply = api.patch(path, {"tags": wrong}, format="json")
        assert reply.status_code == 400
        assert list(reply.json()["errors"]) in (["tags"], ["tags[0]"])
    assert api.patch(path, {"tags": []}, format="json").json() == first | {"tags": [], "note": "Loud."}


def test_saving_an_old_form_keeps_a_tag_that_came_meanwhile(signed_in, ada, heat):
    signed_in.post(f"/films/{heat.pk}/log/", {"watched_on": DAY, "tags": "cinema, late,"})
    address = f"/my/diary/{ada.viewings.get().pk}/"
    assert 'name="initial-tags" value="cinema, late"' in signed_in.get(address).text
    import_diary(ada, "Cinema, 35mm")
    assert tags_of(ada) == [["cinema", "late", "35mm"]]
    form = {"watched_on": DAY, "initial-watched_on": DAY, "initial-tags": "cinema, late"}
    assert "up to 100 characters" in signed_in.post(address, form | {"tags": "x" * 101}).text
    signed_in.post(address, form | {"tags": "late, alone"})
    import_diary(ada, "Cinema, 35mm, new")
    assert tags_of(ada) == [["late", "alone", "35mm", "new"]]


def test_an_export_from_before_tags_were_read_brings_them_when_uploaded_again(ada, heat):
    import_diary(ada, "")
    for statement in Statement.objects.filter(told__isnull=False):
        Statement.objects.filter(pk=statement.pk).update(told=statement.told[:10])
    standings.refresh(ada, [heat.pk])
    second, third = import_diary(ada, "cinema"), import_diary(ada, "cinema")
    assert tags_of(ada) == [["cinema"]]
    assert [own.rows.get().outcome for own in (second, third)] == ["imported", "unchanged"]
    for member_import in (third, second):
        imports.undo_import(member_import)
    imports.run_pending()
    assert tags_of(ada) == [[]]


def test_an_old_export_gives_no_tag_of_a_removed_viewing_to_another_of_that_day(ada, heat):
    first, second = (diary.log(ada, heat, date(2024, 3, n), tags=["home", f"t{n}"])[0] for n in (9, 10))
    diary.change(ada, second.pk, watched_on=DAY)
    export = export_text(ada)
    assert "t9" in export
    diary.remove(ada, first.pk, can_undo=False)
    import_text(ada, export)
    assert tags_of(ada) == [["home", "t10"]]


@pytest.fixture
def logged(ada):
    entries = [
        ("Amélie", 2023, "STRAßE, and Ødegaard’s cafe\u0301.", ["Cinéma"]),
        ("Heat", 2024, "100% loud. ОЧЕНЬ.", ["cinema club", "a&b"]),
        ("Jaws", 2024, "snake_case", ["cinema"]),
    ]
    for title, year, note, tags in entries:
        (film,) = add_films((title, 1990))
        diary.log(ada, film, date(year, 1, 2), note, tags)
    diary.log(make_member("ben"), film, DAY, "100% secret", ["cinema"])


def found(api, **query):
    return [own["movie"]["title"] for own in api.get(PATH, query).json()["results"]]


def test_searching_ignores_case_and_accents_and_has_no_wildcards(api, ada, logged):
    wanted = {
        "AMELIE": ["Amélie"],
        "strasse odegaard's CAFÉ": ["Amélie"],
        "очень": ["Heat"],
        "%": ["Heat"],
        "_": ["Jaws"],
        "cínema": ["Jaws", "Heat", "Amélie"],
        "club heat loud": ["Heat"],
        "jaws loud": [],
        "secret": [],
    }
    assert {text: found(api, q=text) for text in wanted} == wanted
    assert found(api, tag="CINEMA") == ["Jaws", "Amélie"]
    assert (
        found(api, tag="cinema", q="snake") == found(api, tag="cinema", **{"from": "2024-01-01"}) == ["Jaws"]
    )
    assert found(api, q="cinema", page_size=2, page=2) == ["Amélie"]
    Film.objects.update(age=0)
    Film.objects.filter(title="Jaws").update(age=18)
    ada.age_limit = 12
    ada.save()
    assert found(api, tag="cinema") == ["Amélie"]


def test_the_page_keeps_a_search_through_years_and_pages(signed_in, logged, monkeypatch):
    def follow(page, link):
        return signed_in.get("/my/diary/?" + unescape(re.search(link, page.text)[1]))

    def shown(page):
        return re.findall(r'class="title"[^>]*>([^<]+)', page.text)

    whole = signed_in.get("/my/diary/")
    assert shown(follow(whole, r'\?(tag=a[^"]+)"')) == ["Heat"]
    tagged = follow(whole, r'\?(tag=cinema)"')
    assert shown(follow(tagged, r'\?([^"]+)">2024<')) == ["Jaws"]
    monkeypatch.setattr(diary_pages, "PAGE_SIZE", 1)
    assert shown(follow(signed_in.get("/my/diary/?tag=cinema"), r'rel="next" href="[^?]*\?([^"]+)')) == [
        "Amélie"
    ]
    assert "No viewing in 2023 matches" in signed_in.get("/my/diary/?q=jaws&year=2023").text
    assert "at most 200 characters" in signed_in.get("/my/diary/", {"q": "x" * 201}).text


def test_a_removed_viewing_is_not_found(api, ada, logged):
    removal = diary.remove(ada, ada.viewings.get(film__title="Jaws").pk)
    assert (found(api, q="snake"), Viewing.everything.get(is_removed=True).tags) == ([], [])
    standings.undo_tap(ada, removal.pk)
    assert found(api, tag="cinema") == ["Jaws", "Amélie"]

"""Lists and tags leave as they came, and only with those who may see them."""

from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from recommender.services import imports
from recommender.services.film_lists import entries, keeping
from tests.support.fixtures import add_films, api_as, edit_film, export_text, import_text, make_member
from tests.support.household import group_of
from tests.support.letterboxd_lists import files_in, list_file, zip_of

FILMS = [("Brazil", 1985, "Ducts &amp; dreams\n\nTwice"), ("Zardoz", 1974, "Missing"), ("Alien", 1979)]
LISTS = {
    "lists/best.csv": list_file("Best", FILMS, address="https://boxd.it/one", description='My "best", ça'),
    "lists/best_2.csv": list_file("Best", [], address="https://boxd.it/two"),
}
DIARY = (
    "Date,Name,Year,Letterboxd URI,Rating,Rewatch,Tags,Watched Date\n"
    '2020-01-02,Alien,1979,https://boxd.it/a,4,,"=cinema, with mum",2020-01-02\n'
    "2020-01-03,Zardoz,1974,https://boxd.it/z,2,,late,2020-01-03\n"
)


@pytest.fixture
def film(db):
    return {film.title: film for film in add_films(("Alien", 1979), ("Brazil", 1985), ("Casino", 1995))}


@pytest.fixture
def report(ada, film):
    return import_text(ada, zip_of({"diary.csv": DIARY, **LISTS}), "export.zip")


def for_letterboxd(user):
    return api_as(user).get("/api/v1/me/export/?layout=letterboxd").content


def test_letterboxds_lists_leave_unchanged_and_come_back_so(ada, report):
    exported = files_in(for_letterboxd(ada))
    assert {name: exported[name] for name in LISTS} == LISTS
    assert exported["films-letterboxd.csv"].splitlines() == [
        "imdbID,tmdbID,Title,Year,Rating,WatchedDate,LetterboxdURI,Rewatch,Review,Liked,Tags",
        ',,Alien,1979,4,2020-01-02,,,,,"=cinema, with mum"',
        ",,Zardoz,1974,2,2020-01-03,,,,,late",
    ]
    import_text(twin := make_member("twin"), for_letterboxd(ada))
    assert files_in(for_letterboxd(twin)) == exported


def test_our_own_layout_holds_it_all(ada, report, film):
    for title in ("Casino", "Alien"):
        entries.add_film(ada, keeping.make_list(ada, "=Two  alike", "-a\nb").pk, film[title])
    exported = export_text(ada)
    assert exported.splitlines()[0].endswith(",rating_then,tags,list,list_number,position")
    for user in (make_member("twin"), ada):
        import_text(user, exported)
        assert export_text(user) == exported
        assert list(user.viewings.get().tags) == ["=cinema", "with mum"]
        assert [own.entries.count() for own in user.film_lists.order_by("pk")] == [2, 0, 1, 1]


def test_new_tags_alone_are_a_change(ada, film):
    import_text(ada, DIARY.replace("=cinema, ", ""))
    assert import_text(ada, DIARY).rows.get(title="Alien").outcome == "imported"


def test_a_companion_downloads_only_what_they_can_see(ada, report, film, client):
    best, child = ada.film_lists.earliest("pk"), make_member("child", age_limit=8)
    edit_film(film["Brazil"], age=6)
    path = f"/api/v1/me/lists/{best.pk}/export/"
    assert api_as(child).get(path).status_code == 404
    keeping.change_list(ada, best.pk, group=group_of(ada, child), name='"Été"\r\nX: y')
    assert api_as(ada).get(path).text.endswith(LISTS["lists/best.csv"].partition("Position")[2])
    client.force_login(child)
    reply = client.get(f"/my/lists/{best.pk}/export/")
    assert reply["Content-Disposition"] == 'attachment; filename="ete-x-y.csv"'
    assert "1,Brazil,1985" in reply.text
    assert not [word for word in ("Alien", "Zardoz", "boxd.it") if word in reply.text]
    assert "Brazil" not in export_text(child)


def test_a_childs_export_lacks_an_unfit_film_that_another_added(ada, film):
    child = make_member("child")
    shared = keeping.make_list(child, "Ours", group=group_of(ada, child))
    entries.add_film(child, shared.pk, film["Brazil"])
    entries.add_film(ada, shared.pk, film["Alien"])
    child.age_limit = 8
    assert "Brazil" in export_text(child)
    assert "Alien" not in export_text(child)


def test_the_report_names_the_lists(ada, report, signed_in, api):
    best, empty = ada.film_lists.order_by("pk")
    assert api.get(f"/api/v1/me/imports/{report.pk}/").json()["lists"] == [
        {"id": best.pk, "name": "Best", "is_new": True, "rows": 3},
        {"id": empty.pk, "name": "Best", "is_new": True, "rows": 0},
    ]
    assert f'href="{best.get_absolute_url()}"' in signed_in.get(f"/my/imports/{report.pk}/").text


def test_the_page_and_the_api_take_the_answer(ada, film, signed_in, api):
    text = b"Title,Year\nAlien,1979\n"
    page = signed_in.post("/my/imports/", {"file": SimpleUploadedFile("One.csv", text)}, follow=True)
    assert "A list to keep" in page.text
    signed_in.post(f"/my/imports/{ada.imports.get().pk}/answer/", {"unrated": "list"})
    upload = {"file": SimpleUploadedFile("Two.csv", text), "unrated": "list"}
    api.post("/api/v1/me/imports/", upload, format="multipart")
    imports.run_pending()
    assert {own.name: own.entries.count() for own in ada.film_lists.all()} == {"One": 1, "Two": 1}


def test_the_commands(ada, film, tmp_path):
    (path := tmp_path / "in.csv").write_text(LISTS["lists/best.csv"])
    call_command("import_ratings", "ada", path, "--unrated", "list", stdout=(out := StringIO()))
    assert "List: Best" in out.getvalue()
    command = ("export_ratings", "ada", "--layout", "letterboxd")
    call_command(*command, stdout=(out := StringIO()), stderr=(errors := StringIO()))
    assert out.getvalue().startswith("imdbID,")
    assert "--folder" in errors.getvalue()
    call_command(*command, "--folder", tmp_path, stdout=out)
    assert (tmp_path / "lists/best.csv").read_text() == path.read_text()

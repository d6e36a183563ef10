import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from recommender.formats.history import writer
from recommender.services import imports
from recommender.services.errors import Refusal
from tests.formats.test_history import zipped
from tests.support.fixtures import add_films, import_text, stars_of

TWO_COLUMNS = b"Title,Rating,Score\nHorror A,<b>8</b>,14\nHorror Z,7,\n"


def test_the_page_shows_rows_and_takes_any_top_mark(signed_in, ada, films):
    page = signed_in.post("/my/imports/", {"file": SimpleUploadedFile("mine.csv", TWO_COLUMNS)}, follow=True)
    address = page.request["PATH_INFO"]
    assert "<td>&lt;b&gt;8&lt;/b&gt;</td>" in page.text
    for _ in range(2):
        signed_in.post(f"{address}answer/", {"column": "Score"})
    signed_in.post(f"{address}answer/", {"scale": "", "top_mark": "0"})
    assert "whole number from 1 to 1,000" in signed_in.get(address).text
    signed_in.post(f"{address}answer/", {"scale": "", "top_mark": "20"})
    imports.run_pending()
    assert stars_of(ada) == {"Horror A": 3.5}


def test_the_api_and_the_command_take_the_column(api, ada, films, tmp_path):
    def post(**answers):
        upload = SimpleUploadedFile("mine.csv", TWO_COLUMNS)
        return api.post("/api/v1/me/imports/", {"file": upload, **answers}, format="multipart")

    assert "column" in post().json()["errors"]
    assert post(column="score", scale=20).status_code == 202
    (tmp_path / "mine.csv").write_bytes(TWO_COLUMNS)
    with pytest.raises(Refusal, match=r"--column Rating or --column Score or --column none\.\nTitle +Rating"):
        call_command("import_ratings", "ada", tmp_path / "mine.csv")


def test_a_large_export_for_letterboxd_comes_in_parts(signed_in, api, ada, films, monkeypatch, tmp_path):
    import_text(ada, "Title,Rating\nHorror A,4.5\nAn unknown film,3\n")
    monkeypatch.setattr(writer, "LARGEST_FOR_LETTERBOXD", 120)
    names = ["films-letterboxd-1.csv", "films-letterboxd-2.csv"]
    for reply in (signed_in.get("/my/export/letterboxd/"), api.get("/api/v1/me/export/?layout=letterboxd")):
        assert zipfile.ZipFile(io.BytesIO(reply.content)).namelist() == names
    with pytest.raises(Refusal, match="--folder"):
        call_command("export_ratings", "ada", "--layout", "letterboxd")
    call_command("export_ratings", "ada", "--layout", "letterboxd", "--folder", tmp_path / "out")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == names


def upload(client, data, name="mine.csv"):
    return client.post("/my/imports/", {"file": SimpleUploadedFile(name, data)}, follow=True)


def test_uploads_wait_for_their_answers_side_by_side(signed_in, ada, films):
    first, *_ = [upload(signed_in, b"Title,Rating\nHorror A,8\n") for _ in range(5)]
    assert "5 of your uploads already wait" in upload(signed_in, TWO_COLUMNS).text
    signed_in.post(f"{first.request['PATH_INFO']}answer/", {"scale": "10"})
    imports.run_pending()
    assert (stars_of(ada), ada.imports.filter(state="question").count()) == ({"Horror A": 4}, 4)


def test_an_upload_whose_question_has_gone_can_be_imported(signed_in, ada, films):
    held = {"texts": [["a.csv", "Title,Rating\nHorror A,4.5\n"]], "answers": [None] * 5}
    address = f"/my/imports/{ada.imports.create(state='question', held=held).pk}/"
    assert "no longer needs an answer" in signed_in.get(address).text
    signed_in.post(f"{address}answer/")
    imports.run_pending()
    assert stars_of(ada) == {"Horror A": 4.5}


def test_page_api_and_command_ask_for_the_profile_and_name_what_was_not_read(
    signed_in, api, ada, films, tmp_path
):
    viewings = (
        "Profile Name,Start Time,Title,Device Type\nSam,2024-05-20,Horror A,TV\nKim,2024-05-20,Horror B,TV\n"
    )
    data = zipped({"ViewingActivity.csv": viewings, "Billing.csv": ""})
    page = upload(signed_in, data)
    assert "Which Netflix profile is yours?" in page.text
    signed_in.post(f"{page.request['PATH_INFO']}answer/", {"profile": "Kim"})
    imports.run_pending()
    assert [mark.film for mark in ada.marks.all()] == [films["Horror B"]]
    report = signed_in.get(page.request["PATH_INFO"]).text
    assert ("Device Type" in report, "Billing.csv" in report) == (True, True)

    def post(**answers):
        fields = {"file": SimpleUploadedFile("netflix.zip", data), **answers}
        return api.post("/api/v1/me/imports/", fields, format="multipart").json()

    assert post()["errors"] == {"profile": ["Which Netflix profile is yours? The file holds Sam, Kim."]}
    started = post(profile="Kim")
    assert started["unread_columns"] == [{"file": "ViewingActivity.csv", "columns": ["Device Type"]}]
    assert started["unread_files"] == ["Billing.csv"]

    (tmp_path / "netflix.zip").write_bytes(data)
    with pytest.raises(Refusal, match="--profile Sam or --profile Kim"):
        call_command("import_ratings", "ada", tmp_path / "netflix.zip")
    call_command(
        "import_ratings", "ada", tmp_path / "netflix.zip", "--profile", "Kim", stdout=(out := io.StringIO())
    )
    assert out.getvalue().splitlines()[1:] == [
        "Columns not read in ViewingActivity.csv: Device Type.",
        "Files and sheets not read: Billing.csv.",
    ]


def test_episodes_and_trailers_keep_their_word_but_touch_no_film(ada, films):
    rows = ["Horror A: Season 1: Horror B,", "Emma,TRAILER", "Emma,", "Emma,"]
    text = "Profile Name,Start Time,Title,Supplemental Video Type\n"
    member_import = import_text(ada, text + "".join(f"Sam,2024-05-20,{row}\n" for row in rows))
    emma, _ = add_films(("Emma", 1996), ("Emma", 2020))
    imports.run_pending()
    (open_row,) = imports.rows_to_show(member_import, "ambiguous")
    imports.choose_film(open_row, emma)
    others = member_import.rows.filter(is_film=False).values_list("outcome", "status", "film", "candidates")
    assert list(others) == [("not_a_film", "seen", None, None)] * 2
    assert [mark.film for mark in ada.marks.all()] == [emma]

"""Uploading a history, reading its report, and settling its rows."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Prefetch
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from recommender.formats.errors import FormatError
from recommender.formats.history import LARGEST_FILE, Question
from recommender.formats.history.entries import MOST_ROWS
from recommender.formats.history.questions import HIGHEST_TOP_MARK
from recommender.formats.history.writer import LAYOUTS, Download, as_download, write_files
from recommender.http.requests import film_for, form_page, member, own_import
from recommender.models import Film, ImportRow
from recommender.services import imports
from recommender.services.base import throttles
from recommender.services.browsing import search
from recommender.services.errors import Refusal
from recommender.services.film_lists import keeping
from recommender.web.actions import action
from recommender.web.tiles import page_of

Outcome = ImportRow.Outcome
FOUND_SHOWN = 12


@form_page
@login_required
def overview(request: HttpRequest) -> HttpResponse:
    user = member(request)
    error = None
    if upload := request.FILES.get("file"):
        throttles.spend((throttles.UPLOAD, str(user.pk)))
        try:
            member_import = imports.start(
                user, upload.read(LARGEST_FILE + 1), upload.name or "", can_ask=True
            )
            return redirect("import", member_import.pk)
        except (FormatError, Refusal) as refusal:
            error = str(refusal)
    elif request.method == "POST":
        error = "Choose a file first."
    page = page_of(request, imports.imports_of(user))
    context = {"page": page, "error": error, "largest": LARGEST_FILE, "most_rows": MOST_ROWS}
    return render(request, "my/imports.html", context)


@require_safe
@login_required
def report(request: HttpRequest, import_id: int) -> HttpResponse:
    member_import = own_import(request, import_id)
    if question := imports.open_question(member_import):
        context = {"member_import": member_import, "question": question, "highest": HIGHEST_TOP_MARK}
        return render(request, "my/import_question.html", context)
    shown = {
        name: imports.rows_to_show(member_import, name) for name in imports.outcome_counts(member_import)
    }
    # An age limit can hide all the rows of an outcome.
    counts = {name: count for name, rows in shown.items() if (count := rows.count())}
    outcome = request.GET.get("outcome", "")
    outcome = outcome if outcome in counts else next(iter(counts), "")
    rows = imports.rows_to_show(member_import, outcome).select_related("film")
    candidates = Prefetch("candidates", Film.objects.order_by("-rating_count"))
    page = page_of(request, rows.prefetch_related(candidates))
    tabs = [(name, Outcome(name).label, count) for name, count in counts.items()]
    context = {"member_import": member_import, "tabs": tabs, "outcome": outcome, "page": page}
    context["lists"] = imports.lists_brought_by(member_import)
    return render(request, "my/import.html", context)


@require_safe
@login_required
def find_row(request: HttpRequest, row_id: int) -> HttpResponse:
    row = _own_row(request, row_id)
    text = request.GET.get("q", row.title)[: search.LONGEST_SEARCH]
    films = Film.objects.visible_to(member(request))
    found = search.search(films, text)[:FOUND_SHOWN] if text.strip() else []
    return render(request, "my/import_row.html", {"row": row, "q": text, "found": found})


@action
def settle(request: HttpRequest, row_id: int) -> None:
    row = _own_row(request, row_id)
    choice = request.POST.get("film", "")
    if choice == "add":
        messages.success(request, f"{imports.add_row_film(row)} is among your films.")
    elif choice == "none":
        imports.choose_film(row, None)
        row.refresh_from_db()
        messages.success(request, f"{row.film_name} is kept under {row.get_outcome_display()}.")
    elif choice.isdecimal() and len(choice) < 19:
        film = film_for(request, int(choice))
        imports.choose_film(row, film)
        messages.success(request, f"Matched to {film}.")


@action
def add_missing(request: HttpRequest) -> None:
    imports.add_missing(member(request))


@action
def undo(request: HttpRequest, import_id: int) -> None:
    imports.undo_import(own_import(request, import_id))
    messages.success(request, "That import is undone.")


@action
def forget(request: HttpRequest, import_id: int) -> HttpResponse:
    imports.forget_import(own_import(request, import_id))
    messages.success(request, "That report is deleted.")
    return redirect("imports")


def _own_row(request: HttpRequest, row_id: int) -> ImportRow:
    member_import = get_object_or_404(member(request).imports, rows=row_id)
    return get_object_or_404(imports.visible_rows(member_import), pk=row_id)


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


@require_safe
@login_required
def export(request: HttpRequest, layout: str) -> HttpResponse:
    if layout not in LAYOUTS:
        raise Http404
    # Without a byte-order mark, Excel garbles accents. Letterboxd's file is not for Excel.
    encoding = "utf-8-sig" if layout == "recsite" else "utf-8"
    return _attached(as_download(write_files(imports.entries_of(member(request)), layout), encoding))


@require_safe
@login_required
def export_list(request: HttpRequest, list_id: int) -> HttpResponse:
    film_list = get_object_or_404(keeping.lists_of(member(request)), pk=list_id)
    return _attached(imports.list_download(member(request), film_list))


def _attached(download: Download) -> HttpResponse:
    attachment = {"Content-Disposition": content_disposition_header(True, download.name)}
    return HttpResponse(download.content, content_type=download.content_type, headers=attachment)

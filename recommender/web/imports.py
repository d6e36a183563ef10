"""Uploading a history, reading its report, settling its rows, and downloading it all again."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Prefetch
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from recommender.formats.errors import FormatError
from recommender.formats.history import LARGEST_FILE
from recommender.formats.history.entries import CHOICES, MOST_ROWS
from recommender.formats.history.writing import LAYOUTS
from recommender.models import Film, Import, ImportRow
from recommender.services import browsing, histories, throttles
from recommender.services.errors import Refusal
from recommender.web.actions import action
from recommender.web.paging import page_of
from recommender.web.requests import film_for, form_page, member

Outcome = ImportRow.Outcome
FOUND_SHOWN = 12


@form_page
@login_required
def imports(request: HttpRequest) -> HttpResponse:
    user, error = member(request), None
    if upload := request.FILES.get("file"):
        throttles.spend((throttles.UPLOAD, str(user.pk)))
        try:
            batch = histories.start(user, upload.read(LARGEST_FILE + 1), upload.name or "", can_ask=True)
            return redirect("import", batch.pk)
        except (FormatError, Refusal) as refusal:
            error = str(refusal)
    elif request.method == "POST":
        error = "Choose a file first."
    page = page_of(request, histories.imports_of(user))
    context = {"page": page, "error": error, "largest": LARGEST_FILE, "most_rows": MOST_ROWS}
    return render(request, "my/imports.html", context)


@require_safe
@login_required
def report(request: HttpRequest, import_id: int) -> HttpResponse:
    batch = _own_import(request, import_id)
    if question := histories.open_question(batch):
        context = {"batch": batch, "question": question, "choices": CHOICES[question.field].items()}
        return render(request, "my/import_question.html", context)
    counts = histories.outcome_counts(batch)
    outcome = request.GET.get("outcome", "")
    outcome = outcome if outcome in counts else next(iter(counts), "")
    rows = batch.rows.filter(outcome=outcome).select_related("film").order_by("pk")
    page = page_of(
        request, rows.prefetch_related(Prefetch("candidates", Film.objects.order_by("-rating_count")))
    )
    tabs = [(name, Outcome(name).label, count) for name, count in counts.items()]
    return render(request, "my/import.html", {"batch": batch, "tabs": tabs, "outcome": outcome, "page": page})


@require_safe
@login_required
def find_row(request: HttpRequest, row_id: int) -> HttpResponse:
    row = _own_row(request, row_id)
    text = request.GET.get("q", row.title)[: browsing.LONGEST_SEARCH]
    found = (
        browsing.search(Film.objects.visible_to(member(request)), text)[:FOUND_SHOWN] if text.strip() else []
    )
    return render(request, "my/import_row.html", {"row": row, "q": text, "found": found})


@action
def answer(request: HttpRequest, import_id: int) -> None:
    given = {
        name: request.POST[name] for name, options in CHOICES.items() if request.POST.get(name) in options
    }
    histories.answer(
        _own_import(request, import_id), **{k: int(v) if v.isdecimal() else v for k, v in given.items()}
    )


@action
def settle(request: HttpRequest, row_id: int) -> None:
    row, choice = _own_row(request, row_id), request.POST.get("film", "")
    if choice == "add":
        histories.add_row_film(row)
        messages.success(request, f"Added {row.film_name}.")
    elif choice == "none":
        histories.settle(row, None)
        messages.success(request, f"{row.film_name} is kept under Not found.")
    elif choice.isdecimal() and len(choice) < 19:
        histories.settle(row, film := film_for(request, int(choice)))
        messages.success(request, f"Matched to {film}.")


@action
def add_missing(request: HttpRequest) -> None:
    histories.add_missing(member(request))


@action
def undo(request: HttpRequest, import_id: int) -> None:
    histories.undo_import(_own_import(request, import_id))
    messages.success(request, "That import is undone.")


@action
def forget(request: HttpRequest, import_id: int) -> HttpResponse:
    histories.forget_import(_own_import(request, import_id))
    messages.success(request, "That report is deleted.")
    return redirect("imports")


@require_safe
@login_required
def export(request: HttpRequest, layout: str) -> HttpResponse:
    if layout not in LAYOUTS:
        raise Http404
    # Without a byte-order mark, Excel garbles accents. Letterboxd's file is not for Excel.
    text = "\ufeff" * (layout == "recsite") + histories.export(member(request), layout)
    attachment = {"Content-Disposition": content_disposition_header(True, f"films-{layout}.csv")}
    return HttpResponse(text, content_type="text/csv; charset=utf-8", headers=attachment)


def _own_import(request: HttpRequest, import_id: int) -> Import:
    return get_object_or_404(member(request).imports, pk=import_id)


def _own_row(request: HttpRequest, row_id: int) -> ImportRow:
    return get_object_or_404(ImportRow, batch__user=member(request), pk=row_id)

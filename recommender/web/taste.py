"""What a member's ratings and diary say of their taste."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from recommender.http.requests import member
from recommender.services.browsing import pick_results, taste, years
from recommender.web import charts, tiles


@require_safe
@login_required
def my_taste(request: HttpRequest) -> HttpResponse:
    own = taste.taste_of(member(request))
    shares = {"Genres": own.genres, "Decades": own.decades, "Countries": own.countries}
    context = {
        "spread": own.spread,
        "bars": charts.spread_bars(own.spread),
        "comparisons": [(heading, charts.share_bars(rows)) for heading, rows in shares.items()],
        "directors": own.directors,
        "picks": pick_results.results_for(member(request)),
        "fewest_films": pick_results.FEWEST_FILMS,
        "hours_to_watch": pick_results.TIME_TO_WATCH // timedelta(hours=1),
    }
    return render(request, "my/taste.html", context | _year_in_review(request))


def _year_in_review(request: HttpRequest) -> dict[str, Any]:
    """Of the year that was asked for, or else the latest."""
    months = years.months_of(member(request))
    if not months:
        return {}
    year = next((own for own in months if str(own) == request.GET.get("year")), max(months))
    review = years.review_of(member(request), year, months[year])
    favourites = tiles.tiles_by_id(request, review.favourite_ids)
    return {
        "years": months,
        "review": review,
        "months": charts.month_bars(year, review.by_month),
        "favourites": favourites,
    }

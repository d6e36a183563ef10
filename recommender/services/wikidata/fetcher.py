"""Does one batch of jobs: asks the services, and stores what they say."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import cached_property

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from recommender.formats.details import DescribedFilm
from recommender.formats.matching.index import FilmIndex
from recommender.formats.records import FilmRecord
from recommender.models import DeletedFilm, Film, FilmClaim, SiteOptions, Source, WikidataJob
from recommender.services.catalogue import films
from recommender.services.catalogue.details import DetailsLoader
from recommender.services.wikidata import endpoints, jobs
from recommender.services.wikidata.jobs import Kind
from recommender.services.wikidata.planning import RECENT_YEARS
from recommender.sources.client import ServiceError
from recommender.sources.wikidata_items import Item, leads_first
from recommender.sources.wikimedia import Article, TooMuch, read_articles

DAY, WEEK, MONTH, HALF_YEAR = (timedelta(days=days) for days in (1, 7, 30, 180))
WELL_KNOWN_SITELINKS = 20
_ASK_AGAIN_IN = {jobs.SEARCHED: DAY, jobs.MISSED: WEEK, jobs.MEMBERS: MONTH}


class Fetcher:
    def __init__(self) -> None:
        self.wikidata = endpoints.in_use()
        self.loader = DetailsLoader(Source.WIKIDATA)
        self._fewest_sitelinks = SiteOptions.current().fewest_sitelinks
        self._today = timezone.now().date()

    def do(self, batch: Sequence[WikidataJob]) -> None:
        """Jobs are finished last, so a kill at any point only repeats this batch."""
        job = batch[0]
        if job.kind == Kind.ITEM:
            self._fetch_items(batch)
        elif job.kind == Kind.PERIOD:
            self._list_period(job)
        elif job.kind == Kind.BEST_KNOWN:
            found = self.wikidata.tenth(int(job.subject), self._fewest_sitelinks)
            jobs.add(Kind.ITEM, _ranked(found, early_from=WELL_KNOWN_SITELINKS))
            jobs.finish(batch, MONTH)
        else:
            self._look_up(batch)

    def _list_period(self, job: WikidataJob) -> None:
        start, end = jobs.period_of(job)
        try:
            found = self.wikidata.released(start, end, self._fewest_sitelinks)
        except TooMuch:
            if not job.failures or end - start <= DAY:
                raise
            middle = start + (end - start) // 2  # It has failed twice, so its halves take its place.
            halves = [jobs.period_subject(start, middle), jobs.period_subject(middle, end)]
            jobs.add(Kind.PERIOD, dict.fromkeys(halves, job.rank))
            jobs.finish([job], HALF_YEAR)
            return
        is_of_the_last_years = start.year >= self._today.year - RECENT_YEARS
        jobs.add(Kind.ITEM, _ranked(found, early_from=0 if is_of_the_last_years else WELL_KNOWN_SITELINKS))
        if self._today - end < 2 * MONTH:
            jobs.finish([job], DAY)
        else:
            jobs.finish([job], WEEK if self._is_recent(start.year) else MONTH)

    def _look_up(self, batch: Sequence[WikidataJob]) -> None:
        job = batch[0]
        if job.is_answered:  # The answer is old. Planning asks again if the film is still missed.
            jobs.due().filter(kind=job.kind, is_answered=True).delete()
            return
        if job.kind == Kind.TITLE:
            found = {job.subject: self.wikidata.called(*jobs.title_of(job))}
        else:
            found = self.wikidata.with_ids(job.kind, [each.subject for each in batch])
        ranks = {
            item_id: max(sitelinks, each.rank)
            for each in reversed(batch)  # So that the highest rank stands.
            for item_id, sitelinks in found.get(each.subject, {}).items()
        }
        jobs.add(Kind.ITEM, ranks)
        jobs.finish(batch, _ASK_AGAIN_IN.get(job.rank, HALF_YEAR))

    def _fetch_items(self, batch: Sequence[WikidataJob]) -> None:
        items = self.wikidata.describe([job.subject for job in batch], self._today)
        asked_for = {job.subject for job in batch if job.rank >= jobs.MEMBERS}
        wanted = [item.film for name, item in items.items() if self._is_wanted(item, name in asked_for)]
        titles = sorted({film.details.wikipedia for film in wanted} - {""})
        try:
            articles = read_articles(self.wikidata.client, settings.WIKIPEDIA_API_URL, titles)
        except ServiceError:  # The films need not wait for their summaries.
            self._store(wanted, _stored_articles(wanted))
            raise
        self._store(wanted, articles)

        changing = {name for name, item in items.items() if self._is_recent(item.film.record.year)}
        for job in batch:
            job.rank = (items[job.subject].film.details.sitelinks or 0) if job.subject in items else 0
        jobs.finish([job for job in batch if job.subject in changing], WEEK)
        jobs.finish([job for job in batch if job.subject not in changing], HALF_YEAR)

    def _is_wanted(self, item: Item, is_asked_for: bool) -> bool:
        record = item.film.record
        is_known_enough = is_asked_for or (item.film.details.sitelinks or 0) >= self._fewest_sitelinks
        if item.is_released and is_known_enough and not self._deleted.identical(record).found:
            return True
        return _is_here(record)

    @cached_property
    def _deleted(self) -> FilmIndex:
        return FilmIndex([films.as_record(film, DeletedFilm.FACTS) for film in DeletedFilm.objects.all()])

    def _is_recent(self, year: int | None) -> bool:
        return year is not None and year >= self._today.year - 1

    def _store(self, wanted: Sequence[DescribedFilm], articles: Mapping[str, Article]) -> None:
        described = []
        for record, details in wanted:
            summary, poster = articles.get(details.wikipedia, Article())
            cast = leads_first(details.cast, summary)
            described.append(
                DescribedFilm(record, replace(details, summary=summary, wikipedia_poster=poster, cast=cast))
            )
        if described:
            self.loader.load(described)


def _ranked(found: Mapping[str, int], *, early_from: int) -> dict[str, int]:
    return {
        item_id: sitelinks + (jobs.EARLY if sitelinks >= early_from else 0)
        for item_id, sitelinks in found.items()
    }


def _is_here(record: FilmRecord) -> bool:
    ids = {name: getattr(record, name) for name in ("wikidata_id", "imdb_id", "tmdb_id")}
    has_its_id = Q(*((name, value) for name, value in ids.items() if value), _connector=Q.OR)
    return Film.objects.listed().filter(has_its_id).exists()


def _stored_articles(wanted: Sequence[DescribedFilm]) -> dict[str, Article]:
    item_ids = [film.record.wikidata_id for film in wanted]
    stored = FilmClaim.objects.filter(source=Source.WIKIDATA, film__wikidata_id__in=item_ids)
    return {
        values["wikipedia"]: Article(values.get("summary", ""), values.get("wikipedia_poster", ""))
        for values in stored.values_list("values", flat=True)
        if "wikipedia" in values
    }

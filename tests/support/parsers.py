"""Every parser of ours but those of wishes and searches, each with samples that it reads."""

import io
import json
import logging
import os
import zipfile
import zlib
from contextlib import contextmanager, suppress
from datetime import date
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch
from urllib.parse import urlsplit

import requests
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import ImproperlyConfigured
from django.http import QueryDict
from django.test import RequestFactory
from PIL import Image
from rest_framework.exceptions import APIException

from recommender.api.clients.events import EventBatchSerializer
from recommender.api.clients.films import FilmBatchSerializer
from recommender.api.clients.lists import ClientTopQuery
from recommender.api.clients.users import BulkSerializer
from recommender.api.fields import Utf8JSONParser, checked
from recommender.formats import posters
from recommender.formats.datasets import cells
from recommender.formats.datasets.event_files import read_event_file
from recommender.formats.datasets.event_times import TimeReader
from recommender.formats.datasets.film_files import parse_client_films, parse_films
from recommender.formats.datasets.movielens import open_movielens
from recommender.formats.datasets.rating_files import RatingReader
from recommender.formats.datasets.tag_files import read_tags
from recommender.formats.details import read_details
from recommender.formats.history import Answers, files_left_out, read_history, unpack
from recommender.formats.history.dates import read_date
from recommender.formats.history.formulas import guarded, guarded_html, unguarded
from recommender.formats.history.letterboxd_feed import read_feed
from recommender.formats.history.writer import write_files
from recommender.formats.matching.index import FilmIndex
from recommender.formats.records import FilmRecord
from recommender.formats.scales import Scale
from recommender.formats.tables import Columns, read_table, to_number
from recommender.sources import wikimedia
from recommender.sources.calls import as_text
from recommender.sources.client import Reply, ServiceError
from recommender.sources.letterboxd import username_in
from recommender.sources.media_servers.jellyfin import Jellyfin
from recommender.sources.media_servers.plex import Plex
from recommender.sources.media_servers.protocol import Account
from recommender.sources.media_servers.terms import age_of, usual_genres
from recommender.sources.seerr import Seerr
from recommender.sources.wikidata import Graph, Step
from recommender.sources.wikidata_acclaim import ROTTEN_TOMATOES, critics_from, major_awards
from recommender.sources.wikidata_items import item_from
from recommender.sources.wikipedia_plots import plot_opening
from recommender.web.blurbs import blurb
from recommender.web.filters import FilterForm
from recsite import environment, redis_url
from recsite.logs import WithoutSecrets
from tests.support.bounded_work import Parser
from tests.support.letterboxd import feed
from tests.support.letterboxd_lists import list_file

SAMPLES = Path(__file__).parents[1] / "samples"
NOWHERE = "http://service.invalid"  # Each call to it is answered in this process.
GUID = "0123456789abcdef" * 2


def texts(*patterns):
    paths = sorted(path for pattern in patterns for path in SAMPLES.glob(pattern))
    return [path.read_bytes().decode(errors="replace")[:1500] for path in paths]


def as_utf_8(text):
    return text.encode(errors="replace")


def as_bytes(text):
    return text.encode("latin-1", errors="replace")


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return data.getvalue()


def zips(files):
    methods = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    return [zipped(files, method).decode("latin-1") for method in methods]


def understated(name, method, others=()):
    """A zip in which a file of 10 MB claims to be its first byte, checksum and all."""
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for other in sorted(set(others) - {name}):
            archive.writestr(other, others[other])
        archive.writestr(name, b"a" * 10_000_000)
        archive.getinfo(name).file_size, archive.getinfo(name).CRC = 1, zlib.crc32(b"a")
    return data.getvalue().decode("latin-1")


def zip_with_name(name):
    return zipped({as_utf_8(name)[:60_000].decode(errors="ignore") or "a": "[]"})


with zipfile.ZipFile(SAMPLES / "hard/percentages.xlsx") as book:
    BOOK = {name: book.read(name) for name in book.namelist()}


def workbook_part(part):
    return Parser(
        history, [BOOK[part].decode()], pack=lambda text: zipped(BOOK | {part: as_utf_8(text)}), cases=3
    )


def picture(kind):
    Image.linear_gradient("L").resize((20, 30)).save(data := io.BytesIO(), kind)
    return data.getvalue().decode("latin-1")


@contextmanager
def on_disk(data, name):
    with TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(data)
        yield path


def history(data):
    parts = unpack(data, "films.csv")
    files_left_out(data, parts)
    return read_history(parts, Answers(scale=10, dates="dmy", unrated="seen"))


def film_list(data):
    """Read, and then written again."""
    return write_files(read_history(unpack(data, "a.csv"), Answers(10, "dmy", "list")).entries, "letterboxd")


def zip_names(data):
    return files_left_out(data, unpack(data, "films.zip"))


def table(text):
    columns = Columns({"id": ("id",), "title": ("title",)}, ("id", "title"), ("id", "title"))
    return list(read_table(text, "films.csv", columns))


def matches(data):
    """As an import does: each row is looked for, and then added as a member's own film."""
    index = FilmIndex([FilmRecord("1", "The Postman", 1994, ("Il Postino",)), FilmRecord("2", "Heat", 1995)])
    for entry in history(data).entries[:5]:
        index.lookalikes(entry.film)
        index.add(entry.film)
        index.identical(entry.film)


def ratings(data):
    return list(
        RatingReader("ratings.csv", catalogue=None, scale=Scale(5)).blocks(io.BytesIO(data), len(data))
    )


def events(data):
    with on_disk(data, "events.csv") as path:
        return read_event_file(path, {"a": 1}, dict.fromkeys(["view", "cart", "like", "purchase"], 1))


def movielens(data):
    with on_disk(data, "set.zip") as path, open_movielens(path) as contents:
        return list(contents.read_ratings()), contents.read_tags()


def details(data):
    with on_disk(data, "details.jsonl") as path:
        return read_details(path)


def cell(text):
    for read in (to_number, cells.read_count, cells.read_year, cells.read_labels, cells.read_hidden):
        with suppress(ValueError):
            read(text)


def replying(ask, others=None):
    """Calls a service that gives the body a few times, and then fails. Paths in `others` have their own."""

    def read(body):
        bodies = [body] * 4  # A reply that promises more pages would be asked for them all.

        def send(name, request, *limits, **options):
            if request.headers.get("X-Plex-Token", _ACCOUNT.token) != _ACCOUNT.token:
                return Reply(name, 401, {}, b"")
            if other := (others or {}).get(urlsplit(request.url).path):
                return Reply(name, 200, {}, other)
            return Reply(name, 200, {}, bodies.pop()) if bodies else Reply(name, 500, {}, b"")

        with patch("recommender.sources.calls.send", send):
            return ask()

    return read


def wikimedia_replying(ask):
    def read(body):
        response = requests.Response()
        response.status_code, response.raw, response.encoding = 200, io.BytesIO(body), "utf-8"
        with patch("requests.Session.request", lambda *given, **named: response):
            return ask(wikimedia.Client(""))

    return read


def wikidata_item(text):
    fields = ("label", "title", "genre", "series", "country", "language", "bbfc", "seconds", "date", "tmdb")
    return item_from("Q1", [{"field": field, "value": text} for field in fields], date(2025, 1, 1))


def wikidata_acclaim(text):
    review = {"value": text, "reviewer": ROTTEN_TOMATOES, "method": "", "count": text, "day": text}
    return critics_from([review, review | {"value": "9%"}]), major_awards([text[:300]])


def api_body(serializer, sample):
    def read(data):
        return checked(serializer, Utf8JSONParser().parse(io.BytesIO(data)))

    return Parser(read, [json.dumps(sample)], APIException, as_utf_8)


def filters(query):
    request = RequestFactory().get("/")
    request.GET, request.user = query, AnonymousUser()
    form = FilterForm(request)
    return form.is_valid() and form.in_words()


def query_from(text):
    """Django refuses more than a thousand fields, before any parser of ours sees them."""
    return QueryDict(b"&".join(as_utf_8(text).split(b"&")[:1000]))


def setting(text):
    value = as_utf_8(text).decode().replace("\0", "")
    readers = (environment.public_url, partial(environment.web_address, default=""), environment.contact)
    with patch.dict(os.environ, SETTING=value):
        for read in (*readers, partial(environment.hosts, default="")):
            with suppress(ImproperlyConfigured):
                read("SETTING")


_DATES = ["2024-01-31T18:30:00+01:00", "31/01/2024 18:30", "Jan 31, 2024 6:30 pm", "1706725800", "45322.5"]
_MOVIELENS = {
    "movies.csv": "movieId,title,genres\n1,Heat (1995),Crime\n",
    "links.csv": "movieId,imdbId,tmdbId\n1,0113277,949\n",
    "ratings.csv": "userId,movieId,rating,timestamp\n1,1,4.0,964982703\n",
    "tags.csv": "userId,movieId,tag\n1,1,heist\n",
}
_FEED_ITEM = {
    "guid": "letterboxd-review-1",
    "pubDate": "Sat, 9 Mar 2024 10:00:00 +1300",
    "letterboxd:watchedDate": "2024-03-09",
    "letterboxd:filmTitle": "Heat",
    "letterboxd:filmYear": 1995,
    "letterboxd:memberRating": 4.5,
    "tmdb:movieId": 949,
    "description": "<p>Long.<br/>Good.</p>",
}
_DETAILS = {"title": "Trou, Le", "year": 1960, "imdb_id": "tt0054407", "cast": ["A"], "average": 4.1}
_DETAILS |= {"summary": "A break.", "released": "1960-03-18", "poster_url": "https://example.org/a.jpg"}
_JELLYFIN_FILM = {"Id": GUID, "Type": "Movie", "Name": "Heat", "ProductionYear": 1995, "Genres": ["Crime"]}
_JELLYFIN_FILM |= {"ProviderIds": {"Imdb": "tt0113277", "Tmdb": "949"}, "OfficialRating": "GB-15"}
_JELLYFIN_FILM |= {"UserData": {"Played": True, "LastPlayedDate": "2024-01-31T18:30:00.0000000Z"}}
_PLEX_SECTIONS = b'<MediaContainer size="1"><Directory key="1" type="movie" title="Films"/></MediaContainer>'
_PLEX_PAGES = {
    **dict.fromkeys(["/", "/identity"], b'<MediaContainer machineIdentifier="abc" version="1.40"/>'),
    "/library": b"<MediaContainer/>",
    "/library/sections": _PLEX_SECTIONS,
}
_PLEX_FILMS = (
    '<MediaContainer size="1" totalSize="1"><Video type="movie" ratingKey="1" key="/library/metadata/1" '
    'title="Heat" year="1995" duration="10200000" contentRating="gb/15" viewCount="1" userRating="8.0" '
    'lastViewedAt="1706725800" guid="com.plexapp.agents.imdb://tt0113277"><Genre tag="Crime"/>'
    '<Guid id="tmdb://949"/></Video></MediaContainer>'
)
_SPARQL_ROW = {
    "step": {"value": "has_data"},
    "start": {"type": "uri", "value": "http://www.wikidata.org/entity/Q1"},
    "end": {"value": "Heat", "xml:lang": "en"},
}
_ARTICLE = {"title": "Heat", "extract": "Heat is a film.", "original": {"width": 300}}
_ARTICLE |= {"thumbnail": {"source": "https://example.org/thumb/a/Heat.jpg/120px-Heat.jpg"}}
_PLOT = "==Plot==\n{{Long plot}}''[[Neil|He]]'' (Al) robs{{nbsp}}a bank.<ref>A</ref>"
_PLOT += " Dr. Hanna &amp; he meet. He dies."
_ARTICLE |= {
    "revisions": [{"slots": {"main": {"content": _PLOT}}}],
    "pageviews": {"2025-01-01": 5, "2": None},
}
_ARTICLES = {"query": {"redirects": [{"from": "Hot", "to": "Heat"}], "pages": [_ARTICLE]}}
_ACCOUNT = Account(GUID, "Ada", "token")
_QUERY = "year_from=1990&year_to=1999&runtime_max=90&age=12&gems=1&n=5&in_library=true&language=French"

_LISTS = [
    list_file("Best", [("Heat", 1995, "<i>Hot</i>")], description="One\n\n- two"),
    "imdb_id,title,status,rated_at,note,tags,list,list_number,position\n"
    ',,list,2020-01-02,Mine,,Best,1,\n,Heat,listed,,Hot,,Best,1,1\n,Heat,diary,2020-01-02,,"a, b",,,\n',
]
PARSERS = {
    "table": Parser(table, ['Films\nid,title\n1,"A, b"\n# c\n', "1::A\n2::B\n", 'id\ttitle\n1\t"A\n2\tB\n']),
    "cell": Parser(cell, ["1,000,000", "-1.5e3", "c. 44 BC", "2008-2013", "3 May 1999", "a|b"], (), cases=40),
    "date": Parser(partial(read_date, keeps_day=True), _DATES, (), cases=40),
    "scale": Parser(Scale.parse, ["10", "-3..7", "likes"], ValueError),
    "history sheet": Parser(history, texts("[cils]*.csv", "[mt]*.csv", "hard/trakt.csv"), pack=as_utf_8),
    "tracker's sheet": Parser(
        history, texts("other-trackers/[dilsy]*.csv", "other-*/netflix-e*"), pack=as_utf_8
    ),
    "list": Parser(film_list, [*texts("hard/letterboxd-list.csv"), *_LISTS], pack=as_utf_8, cases=20),
    "Trakt's JSON": Parser(history, texts("trakt-*.json"), pack=as_utf_8),
    "history zip": Parser(history, zips({"diary.csv": texts("letterboxd-diary.csv")[0]}), pack=as_bytes),
    "name in a zip": Parser(
        zip_names, ["a/watchlist-1.json", "a/ratings-movies.json", "a/lists/b.csv"], pack=zip_with_name
    ),
    "workbook sheet": workbook_part("xl/worksheets/sheet1.xml"),
    "workbook styles": workbook_part("xl/styles.xml"),
    "formula guard": Parser(lambda text: guarded_html(unguarded(guarded(text))), ["a;'=b\n \"@c"], ()),
    "title": Parser(
        matches,
        [
            'Title,Year\n"Postman, The (Postino, Il) (1994)",\nMann\'s Heat: Part II,1995\n',
            'imdb_id,title,year,status,rated_at,other_titles\n,Heat,1995,seen,,"[""Hot"",""Warm""]"\n',
        ],
        pack=as_utf_8,
    ),
    "Letterboxd feed": Parser(read_feed, [feed(_FEED_ITEM).decode()], pack=as_utf_8),
    "Letterboxd review": Parser(
        read_feed,
        [_FEED_ITEM["description"]],
        pack=lambda text: feed(_FEED_ITEM | {"description": as_utf_8(text).decode()}),
    ),
    "Letterboxd name": Parser(username_in, ["https://letterboxd.com/ada/rss/", "@ada"], ()),
    "details file": Parser(details, [json.dumps(_DETAILS)], pack=as_utf_8),
    "MovieLens zip": Parser(movielens, zips(_MOVIELENS), pack=as_bytes),
    "film file": Parser(
        partial(parse_films, name="movies.csv"),
        [_MOVIELENS["movies.csv"], "1::Postman, The (Postino, Il) (1994)::Comedy|Drama\n"],
        pack=as_utf_8,
    ),
    "client's film file": Parser(
        partial(parse_client_films, name="items.csv"),
        ["id,title,year,imdb,labels,hidden\na,Heat (1995),1995,tt0113277,new|sale,no\n"],
        pack=as_utf_8,
    ),
    "rating file": Parser(ratings, [_MOVIELENS["ratings.csv"], "a;b;3,5;31/01/2024\n"], pack=as_utf_8),
    "tag file": Parser(
        lambda data: read_tags(io.BytesIO(data), len(data), "tags.csv"),
        [_MOVIELENS["tags.csv"]],
        pack=as_utf_8,
    ),
    "event file": Parser(
        events, [f"user,item,type,count,time\nu,a,view,2,{time}\n" for time in _DATES[:2]], pack=as_utf_8
    ),
    "event time": Parser(
        lambda text: TimeReader(lambda: True).read_all([text]), _DATES, ValueError, cases=40
    ),
    # Without the process that limits it, which would hide any failure.
    "poster": Parser(posters._shrink_here, list(map(picture, ("JPEG", "PNG", "WEBP", "GIF"))), pack=as_bytes),
    "Wikidata's reply": Parser(
        wikimedia_replying(lambda client: Graph(client, NOWHERE).follow(name=Step(["wd:Q1"], "rdfs:label"))),
        [json.dumps({"results": {"bindings": [_SPARQL_ROW]}})],
        ServiceError,
        as_utf_8,
    ),
    "Wikidata's terms": Parser(
        wikidata_item, ["noir-inspired war film", "best 10 films", "5400", *_DATES], ()
    ),
    "Wikipedia's reply": Parser(
        wikimedia_replying(lambda client: wikimedia.read_articles(client, NOWHERE, ["Hot"], ["Hot"])),
        [json.dumps(_ARTICLES)],
        ServiceError,
        as_utf_8,
    ),
    "summary": Parser(blurb, ["Heat is a 1995 film by Dr. Mann. It follows a thief. He runs."], ()),
    "Wikipedia's page views": Parser(
        wikimedia_replying(lambda client: wikimedia.read_page_views(client, NOWHERE, ["Hot"])),
        [json.dumps(_ARTICLES)],
        ServiceError,
        as_utf_8,
    ),
    "plot section": Parser(plot_opening, [_PLOT], (), cases=30),
    "Wikidata's acclaim": Parser(wikidata_acclaim, ["94%", "+12", "Sundance U.S. Grand Jury Prize"], ()),
    "Jellyfin's reply": Parser(
        replying(lambda: Jellyfin(NOWHERE).films(_ACCOUNT)),
        [json.dumps({"Items": [_JELLYFIN_FILM], "TotalRecordCount": 1})],
        ServiceError,
        as_utf_8,
    ),
    "Plex's reply": Parser(
        replying(lambda: Plex(NOWHERE).films(_ACCOUNT), _PLEX_PAGES), [_PLEX_FILMS], ServiceError, as_utf_8, 6
    ),
    "media server's terms": Parser(
        lambda text: (age_of(text), usual_genres([text])),
        ["Rated US:TV-14-DV / GB-15", "Sci-Fi"],
        (),
        as_text,
    ),
    "Seerr's reply": Parser(
        replying(lambda: Seerr(NOWHERE, "key").user_for(GUID)),
        [json.dumps({"pageInfo": {"results": 1}, "results": [{"id": 1, "jellyfinUserId": GUID}]})],
        ServiceError,
        as_utf_8,
    ),
    "Redis URL": Parser(
        redis_url.standardise,
        ["redis://a:b@host:6379/0", "unix:///run/a?db=1", "rediss://host?ssl_ca_certs=/bin/sh"],
        ImproperlyConfigured,
        cases=40,
    ),
    "setting": Parser(setting, ["https://example.org:8443/films/", "a.example.org, [::1]"], ()),
    "log line": Parser(
        lambda text: WithoutSecrets().filter(logging.makeLogRecord({"msg": text})),
        ["Not Found: /reset/a/b redis://a:b@host /callback/?code=1"],
        (),
    ),
    "filters": Parser(filters, [f"{_QUERY}&genre=Drama"], (), query_from),
    "API query": Parser(partial(checked, ClientTopQuery), [f"{_QUERY}&label=new"], APIException, query_from),
    "API films": api_body(FilmBatchSerializer, {"movies": [{"id": "a", "title": "Heat", "labels": ["new"]}]}),
    "API ratings": api_body(BulkSerializer, {"ratings": [{"user": "u", "movie": "a", "rating": 4.5}]}),
    "API events": api_body(
        EventBatchSerializer,
        {"events": [{"user": "u", "movie": "a", "type": "view", "at": _DATES[0], "count": 2}]},
    ),
}

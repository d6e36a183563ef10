import pytest

from recommender.sources.media_servers.terms import age_of, usual_genres
from recommender.sources.wikidata_items import age_from

RATINGS = {
    0: "G, GB-U, FSK-0, NL-AL, ES-A, TV-Y, FR-TP, ES-A/i, TR-Genel İzleyici Kitlesi",
    7: "TV-Y7, TV-Y7-FV, FI-K-7",
    8: "PG, GB-PG, AU-PG",
    12: "DE-12, 12A, GB-12A, FSK 12, JP-PG12, PT-M/12",
    13: "PG-13, US:PG-13, Rated PG-13, pg-13",
    14: "TV-14, CA-14A, IT-VM14",
    15: "GB-15, MA15+, MA 15+, AU-MA 15+, AU-M",
    16: "FSK-16, 16+, M",
    17: "R, TV-MA, TV-MA-LSV",
    18: "NC-17, US-NC-17, CA-R, IN-A, GB-R18, AU-R18+, SG-R21, XXX",
    None: ", NR, Unrated, Not Rated, Approved, A, E, ZZ-G, PG / R, 12 / 18, 1999, 1, Adults only, HK-3",
}
MORE_COUNTRIES = {
    0: "AR-ATP, ATP, SG-G, CZ-U, HU-KN, BG-B, CL-TE, GR-K, ID-SU, LT-V, PL-b.o., RO-AG, TH-G, ZA-A, BR-Livre",
    3: "PT-M/3, M/3",
    7: "SE-Från 7 år, CL-TE+7, LT-N-7, PL-od 7 lat, ES-7/i/fig, ZA-7-9PG, IN-U/A 7+, ID-A-BO",
    12: "BG-C, RO-AP-12, Germany: FSK-12, UK:12A, FR--12, KZ-БА",
    13: "AR-+13, AR-SAM 13, PH-PG, ID-R, TR-13A, USA:PG-13",
    15: "SE:15 / SE:15+ / SE:Från 15 år",
    18: "AR-C, PT-P, CL-18V, NO-C, RO-IM-18, TH-Banned, IN-S",
    None: "SK-NR, AR-Z, T, P, BG-G",
}


@pytest.mark.parametrize(("age", "listed"), [*RATINGS.items(), *MORE_COUNTRIES.items()])
def test_ratings_give_the_youngest_age_or_none(age, listed):
    ratings = listed.split(", ")
    assert {rating: age_of(rating) for rating in ratings} == dict.fromkeys(ratings, age)


def test_ages_agree_with_those_from_wikidata():
    for rating in ("G", "PG", "PG-13", "R", "NC-17", "X", "U", "Uc", "AL", "12A", "R18", "FSK 6"):
        assert age_of(rating) == age_from({"mpa": [rating]}), rating


def test_genres_take_the_sites_spellings():
    names = ["sci-fi", "Science Fiction", "Kids", "Film-Noir", "Music", "", "x" * 99]
    assert usual_genres(names) == ("Sci-Fi", "Children", "Film-Noir", "Music")

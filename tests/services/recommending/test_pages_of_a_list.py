from random import Random

import pytest

from recommender.engine.lists.filters import Filters
from recommender.engine.ratings import Profile
from recommender.formats.details import Details
from recommender.services.recommending import live_model
from tests.support.fixtures import set_details


@pytest.mark.parametrize("gems", [0, 4])
def test_every_page_is_a_slice_of_one_list(films, gems):
    random = Random(1)
    film_ids = [film.pk for film in films.values()]
    set_details("file", {pk: Details(directors=(f"D{pk % 3}",), series=f"S{pk % 5}") for pk in film_ids})
    recommender = live_model.current().recommender
    for _ in range(10):
        profile = Profile.of(dict.fromkeys(random.sample(film_ids, 4), 5))

        def page(n, offset=0, profile=profile):
            return [
                pick.film_id
                for pick in recommender.recommend(profile, n, filters=Filters(gems=gems), offset=offset)
            ]

        whole = page(100)
        assert len(set(whole)) == len(film_ids) - 4
        for n in (3, 5, 25):
            assert [film_id for offset in range(0, 30, n) for film_id in page(n, offset)][:30] == whole[:30]

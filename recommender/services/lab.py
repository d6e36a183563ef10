"""Methods and options that no build holds, fitted on the spot to the site's ratings."""

from django.db.models import Exists, OuterRef

from recommender.chain import Matrix, Names, textbook_chain
from recommender.engine.catalogue import positions
from recommender.engine.methods import DENSE
from recommender.engine.methods.protocol import Options
from recommender.engine.model import Model
from recommender.engine.recommender import Recommender
from recommender.engine.textbook import CLASSIC_PEARSON, Working, check_size
from recommender.models import Film, Rating, User
from recommender.services import training_data
from recommender.services.errors import Refusal


def check_site_size() -> None:
    """Before reading the ratings, which takes a while on a site that is too large."""
    check_size(
        User.objects.filter(Exists(Rating.objects.filter(user=OuterRef("pk")))).count(),
        Film.objects.loaded().count(),
    )


def fit(algorithm: str, options: Options) -> Recommender:
    if algorithm in DENSE:
        check_site_size()
    ratings = training_data.read_ratings()
    return Recommender(Model.fit(ratings, [algorithm], options), ratings.catalogue)


def chain_for(user: User, algorithm: str, options: Options, top: list[int]) -> list[Matrix]:
    """The dense calculation behind the user's `top` films. Other members appear without their names."""
    check_site_size()
    ratings = training_data.read_ratings()
    (row,) = positions(ratings.user_ids, [user.pk])
    if row < 0:
        raise Refusal(f"{user.username} has no ratings, so there is no calculation to show.")
    raters = dict(User.objects.exclude(dataset=None).values_list("pk", "outside_id"))
    users = [f"user {raters[pk]}" if pk in raters else "a member" for pk in ratings.user_ids.tolist()]
    users[row] = user.username if user.is_member else users[row]
    titles = dict(Film.objects.values_list("pk", "title"))
    names = Names(users, [titles.get(pk, "") for pk in ratings.catalogue.ids.tolist()])
    recipe = (
        DENSE[algorithm].recipe(options.k, options.subtract_bias) if algorithm in DENSE else CLASSIC_PEARSON
    )
    working = Working(ratings.matrix.toarray(), recipe)
    return textbook_chain(working, names, int(row), top=positions(ratings.catalogue.ids, top).tolist())

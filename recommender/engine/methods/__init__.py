"""The methods, by the names that commands and the API use."""

from recommender.engine.methods.best_match.method import BestMatch
from recommender.engine.methods.dense import CentredItem, CentredUser, Dense, TextbookItem, TextbookUser
from recommender.engine.methods.item_knn import ItemKnn
from recommender.engine.methods.pearson import Pearson
from recommender.engine.methods.popular import Popular
from recommender.engine.methods.protocol import Method
from recommender.engine.methods.user_knn import UserKnn

DEFAULT, POPULAR = "best-match", "popular"

# In every build, for members to choose from.
SERVED: dict[str, type[Method]] = {
    "best-match": BestMatch,
    "user-knn": UserKnn,
    "item-knn": ItemKnn,
    "textbook-pearson": Pearson,
    "popular": Popular,
}
DENSE: dict[str, type[Dense]] = {
    "textbook-user": TextbookUser,
    "textbook-item": TextbookItem,
    "centred-user": CentredUser,
    "centred-item": CentredItem,
}
METHODS: dict[str, type[Method]] = {**SERVED, **DENSE}

TAKE_K = ("user-knn", "item-knn", *DENSE)
TAKE_SUBTRACT_BIAS = ("textbook-user", "textbook-item")

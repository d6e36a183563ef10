"""The methods, by the names that commands and the API use."""

from recommender.engine.methods.best_match import BestMatch
from recommender.engine.methods.popular import Popular
from recommender.engine.methods.protocol import Method

DEFAULT = "best-match"

# In every build, for members to choose from.
SERVED: dict[str, type[Method]] = {
    "best-match": BestMatch,
    "popular": Popular,
}
METHODS = SERVED

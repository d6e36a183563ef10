from recommender.models.access import ApiToken, Attempts, Invitation
from recommender.models.builds import BuildChunk, Change, ModelBuild, SiteState
from recommender.models.datasets import Dataset, FilmSource
from recommender.models.films import Film
from recommender.models.ratings import Mark, Rating
from recommender.models.users import Stamp, User

__all__ = [
    "ApiToken",
    "Attempts",
    "BuildChunk",
    "Change",
    "Dataset",
    "Film",
    "FilmSource",
    "Invitation",
    "Mark",
    "ModelBuild",
    "Rating",
    "SiteState",
    "Stamp",
    "User",
]

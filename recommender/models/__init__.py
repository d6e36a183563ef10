from recommender.models.access import ApiToken, Attempts, Invitation
from recommender.models.builds import BuildChunk, Change, ModelBuild, SiteState
from recommender.models.datasets import Dataset, FilmSource
from recommender.models.films import Film
from recommender.models.imports import Import, ImportRow
from recommender.models.operations import Notice, Upload, UploadChunk
from recommender.models.ratings import Mark, Rating
from recommender.models.sharing import Feed, Party
from recommender.models.users import Stamp, User

__all__ = [
    "ApiToken",
    "Attempts",
    "BuildChunk",
    "Change",
    "Dataset",
    "Feed",
    "Film",
    "FilmSource",
    "Import",
    "ImportRow",
    "Invitation",
    "Mark",
    "ModelBuild",
    "Notice",
    "Party",
    "Rating",
    "SiteState",
    "Stamp",
    "Upload",
    "UploadChunk",
    "User",
]

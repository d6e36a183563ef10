from recommender.models.access import (
    ApiToken,
    Attempts,
    DatasetKey,
    Invitation,
    ProviderLink,
    Receipt,
    SetupLink,
)
from recommender.models.builds import BuildChunk, CatalogueChange, Change, ModelBuild, SiteState
from recommender.models.claims import FilmClaim, Source
from recommender.models.connections import Connection, FilmRequest, LibraryItem, SignOut, SyncRecord
from recommender.models.datasets import Dataset, FilmSource
from recommender.models.events import Event, EventLoad
from recommender.models.films import Film, FormerId
from recommender.models.identity import Arrival, TwinQuestion
from recommender.models.imports import Import, ImportRow
from recommender.models.operations import Notice, Upload, UploadChunk
from recommender.models.options import SiteOptions
from recommender.models.ratings import Mark, PooledRating, Rating, RatingRemoval, Rest
from recommender.models.sharing import Feed, Group
from recommender.models.statements import Statement
from recommender.models.users import Stamp, User
from recommender.models.wikidata import DeletedFilm, WikidataJob, WikidataState

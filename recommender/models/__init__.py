from recommender.models.access import (
    ApiToken,
    Attempts,
    DatasetKey,
    Feed,
    Group,
    Invitation,
    ProviderLink,
    Receipt,
    SetupLink,
)
from recommender.models.connections import Connection, FilmRequest, LibraryItem, SignOut, SyncRecord
from recommender.models.datasets import Dataset, Event, EventLoad, FilmSource
from recommender.models.film_lists import FilmList, ImportedEntry, ImportedList, ListEntry
from recommender.models.films import Arrival, Film, FilmClaim, FilmVector, FormerId, Source, TwinQuestion
from recommender.models.imports import Import, ImportRow
from recommender.models.news import PassedViewing, WeeklyMail
from recommender.models.operations import (
    BuildChunk,
    CatalogueChange,
    Change,
    ModelBuild,
    Notice,
    SiteState,
    Snapshot,
    SnapshotChunk,
    Upload,
    UploadChunk,
)
from recommender.models.options import SiteOptions
from recommender.models.ratings import (
    Mark,
    Offer,
    PooledRating,
    Rating,
    RatingRemoval,
    Rest,
    Statement,
    Viewing,
)
from recommender.models.users import Stamp, User
from recommender.models.wikidata import DeletedFilm, WikidataJob, WikidataState

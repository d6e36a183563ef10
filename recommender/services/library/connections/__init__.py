"""Members' accounts at outside services. Pages only change rows: every call is made in the background."""

from recommender.services.library.connections.diaries import follow_diary
from recommender.services.library.connections.film_requests import request_film, requests_of
from recommender.services.library.connections.linking import cancel_link, start_link
from recommender.services.library.connections.options import save_options
from recommender.services.library.connections.playlists import refill_playlist, set_playlist
from recommender.services.library.connections.queue import has_calls, has_syncs, make_calls, run_syncs
from recommender.services.library.connections.syncs import sync_soon
from recommender.services.library.connections.unlinking import unlink, unlink_all

"""A client's own data set, kept up to date by its own ids."""

from recommender.services.clients.events import ClientEvent, delete_events, events_of, write_events
from recommender.services.clients.files import import_client_files, import_event_file
from recommender.services.clients.items import patch_film, put_films, remove_film, set_published
from recommender.services.clients.lists import with_outside_ids
from recommender.services.clients.raters import ClientRating, put_rater, write_ratings
from recommender.services.clients.sets import client_dataset, create_key, film_ids_of, key_for, outside_ids_of

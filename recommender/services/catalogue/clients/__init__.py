"""A client's own data set, kept up to date by its own ids."""

from recommender.services.catalogue.clients.event_files import import_event_file
from recommender.services.catalogue.clients.events import ClientEvent, delete_events, events_of, write_events
from recommender.services.catalogue.clients.files import import_client_files
from recommender.services.catalogue.clients.items import patch_film, put_films, remove_film, set_published
from recommender.services.catalogue.clients.keys import create_key, key_for
from recommender.services.catalogue.clients.lists import with_outside_ids
from recommender.services.catalogue.clients.raters import ClientRating, put_rater, write_ratings
from recommender.services.catalogue.clients.sets import client_dataset, film_ids_of, outside_ids_of

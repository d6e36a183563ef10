"""A client of one data set's calls."""

from rest_framework.test import APIClient

from recommender.models import DatasetKey
from recommender.services import clients

AUTHORS = ("austen", "christie", "verne")
BOOKS = [
    {"id": f"{author}/{n}", "title": f"Book {n} by {author}", "labels": [f"author:{author}", f"form:{n % 2}"]}
    for author in AUTHORS
    for n in range(8)
]


class Shop(APIClient):
    """Addresses that do not start with a slash are within the set."""

    def __init__(self, name, **key):
        super().__init__()
        self.name = name
        self.credentials(HTTP_AUTHORIZATION=f"Token {clients.create_key(name, DatasetKey(**key))}")

    def generic(self, method, path, *args, **kwargs):
        path = path if path.startswith("/") else f"/api/v1/datasets/{self.name}/{path}"
        return super().generic(method, path, *args, **kwargs)

    def send(self, *events):
        """Each is a user, a book, a type, and perhaps a time and a count."""
        names = ("user", "movie", "type", "at", "count")
        return self.post("events/", {"events": [dict(zip(names, event, strict=False)) for event in events]})

    def ids(self, path):
        reply = self.get(path)
        assert reply.status_code == 200, reply.text
        return [row.get("movie", row)["outside_id"] for row in reply.json()["results"]]

    def top(self, user, query=""):
        return self.ids(f"users/{user}/recommendations/?{query}")

    def events(self, query=""):
        return [tuple(event.values()) for event in self.get(f"events/?{query}").json()["results"]]


def errors_in(reply):
    assert reply.status_code == 400, reply.text
    return list(reply.json()["errors"])

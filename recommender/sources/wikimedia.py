"""Polite calls to Wikimedia's services: one at a time, paced, and saying who is asking."""

import time
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

TIMEOUTS = (10, 70)  # To connect, and to answer: the query service stops a query after 60 seconds.
# Wikimedia allows about 200 calls a minute with a contact, and 10 without, over all its hosts.
# A mirror is not paced.
GAP_SECONDS, ANONYMOUS_GAP_SECONDS = 0.35, 6.0
_PACED_HOSTS = (".wikidata.org", ".wikipedia.org")
_USUAL_WAIT = 60.0


class ServiceError(Exception):
    """A call failed. The message is for the operator."""


class TooMuch(ServiceError):
    """The answer was late or cut off, so a smaller question may succeed."""


class Refused(ServiceError):
    """The service works, but will not answer this site."""


class AskedToWait(ServiceError):
    def __init__(self, host: str, seconds: float) -> None:
        super().__init__(f"{host} asked for a pause of {seconds:.0f} seconds.")
        self.seconds = seconds


class Cell(NamedTuple):
    value: str
    is_address: bool
    language: str


def user_agent(contact: str) -> str:
    return f"recsite/1 ({contact or 'a self-hosted film recommender'})"


class Client:
    def __init__(self, contact: str) -> None:
        self._session = requests.Session()
        self._session.headers["User-Agent"] = user_agent(contact)
        self._gap = GAP_SECONDS if contact else ANONYMOUS_GAP_SECONDS
        self._next_call = 0.0

    def select(self, endpoint: str, query: str) -> list[dict[str, Cell]]:
        """The rows of a SPARQL query, each as its variables' values."""
        accept = {"Accept": "application/sparql-results+json"}
        reply = self._call("POST", endpoint, data={"query": query}, headers=accept)
        try:
            return [{name: _cell(cell) for name, cell in row.items()} for row in reply["results"]["bindings"]]
        except (KeyError, TypeError, AttributeError):
            raise ServiceError(f"{_host_of(endpoint)} did not answer as a SPARQL service does.") from None

    def query(self, api: str, **parameters: Any) -> dict[str, Any]:
        """The reply of a MediaWiki API to `action=query`."""
        reply = self._call(
            "GET", api, params={"action": "query", "format": "json", "formatversion": 2} | parameters
        )
        if not isinstance(reply, dict) or not isinstance(reply.get("query"), dict):
            raise ServiceError(f"{_host_of(api)} gave no results: {str(reply)[:200]}")
        return reply

    def _call(self, method: str, url: str, **options: Any) -> Any:
        host = _host_of(url)
        if host.endswith(_PACED_HOSTS):
            time.sleep(max(0, self._next_call - time.monotonic()))
            self._next_call = time.monotonic() + self._gap
        try:
            response = self._session.request(method, url, timeout=TIMEOUTS, **options)
            _raise_for_status(response, host)
            return response.json()
        except requests.ReadTimeout:
            raise TooMuch(f"{host} did not answer in time.") from None
        except (requests.JSONDecodeError, requests.exceptions.ChunkedEncodingError):
            raise TooMuch(f"The reply from {host} was cut off, or is not JSON.") from None
        except requests.exceptions.SSLError:
            raise ServiceError(f"No secure connection to {host}. Check the clock and certificates.") from None
        except requests.RequestException as error:
            reason = type(error).__name__
            raise ServiceError(
                f"Could not reach {host} ({reason}). Check the network and any proxy."
            ) from None


def _cell(cell: dict[str, Any]) -> Cell:
    return Cell(str(cell["value"]), cell.get("type") == "uri", cell.get("xml:lang", ""))


def _host_of(url: str) -> str:
    return urlsplit(url).hostname or url


def _raise_for_status(response: requests.Response, host: str) -> None:
    status = response.status_code
    if status == 429 or (status == 503 and "Retry-After" in response.headers):
        raise AskedToWait(host, _seconds_to_wait(response))
    if status == 504 or (status == 500 and "timeout" in response.text.lower()):
        raise TooMuch(f"{host} did not answer in time.")
    if status == 403:
        raise Refused(f"{host} refused this site (403). Check that the site gives a contact address.")
    if status != 200:
        raise ServiceError(f"{host} answered {status}: {' '.join(response.text.split())[:200]}")


def _seconds_to_wait(response: requests.Response) -> float:
    try:
        return Retry().parse_retry_after(response.headers["Retry-After"])
    except (KeyError, InvalidHeader):
        return _USUAL_WAIT

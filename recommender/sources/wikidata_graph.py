"""Asks a query service about Wikidata's graph, one link at a time, in standard SPARQL 1.1.

Every query is a UNION of steps, and a step is a VALUES list of its own and one triple. So the service has
no joins to put in order, and a query costs one look-up in an index for each value listed. Longer paths are
followed here, with a query for each link.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from recommender.sources.wikimedia import AskedToWait, Cell, Client, Refused, ServiceError

# Wikimedia is closing the first, in June 2027, in favour of the second.
SUCCESSORS = {"https://query.wikidata.org/sparql": "https://query-next.wikidata.org/sparql"}
MOST_STARTS = 5000
FILM = "wd:Q11424"

_PREFIXES = """PREFIX wd: <http://www.wikidata.org/entity/>
PREFIX wdt: <http://www.wikidata.org/prop/direct/>
PREFIX p: <http://www.wikidata.org/prop/>
PREFIX psv: <http://www.wikidata.org/prop/statement/value/>
PREFIX psn: <http://www.wikidata.org/prop/statement/value-normalized/>
PREFIX wikibase: <http://wikiba.se/ontology#>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX schema: <http://schema.org/>
PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
"""


class Step(NamedTuple):
    """Follows a link from each of `starts`, which are SPARQL terms. `keep` is a condition on `?end`."""

    starts: Collection[str]
    link: str
    is_backward: bool = False
    keep: str = ""


class End(NamedTuple):
    """Where a step led. `node` is the term to go on from, and is empty for text and numbers."""

    text: str
    node: str = ""
    language: str = ""


Ends = defaultdict[str, list[End]]  # By the start's node, or else its text.

# Asked with every query, since a service that is empty or no longer updated still answers.
_SIGNS_OF_LIFE = {
    "has_data": Step([FILM], "wikibase:sitelinks"),
    "updated": Step(["<http://www.wikidata.org>"], "schema:dateModified"),
}


class Graph:
    def __init__(self, client: Client, endpoint: str) -> None:
        self._client, self.endpoint = client, endpoint
        self.updated_on: date | None = None  # Of the data in the last reply.
        self.is_failing = False  # Being refused, or asked to wait, is not failing.

    def follow(self, **steps: Step) -> defaultdict[str, Ends]:
        """Where each step leads, by its name. It takes one query, unless a step has very many starts."""
        starts = {name: sorted(set(step.starts)) for name, step in steps.items()}
        found: defaultdict[str, Ends] = defaultdict(lambda: defaultdict(list))
        for first in range(0, max(map(len, starts.values())), MOST_STARTS):
            some = {
                name: step._replace(starts=starts[name][first : first + MOST_STARTS])
                for name, step in steps.items()
            }
            for name, start, end in self._ask(some):
                found[name][start.node or start.text].append(end)
        return found

    def _ask(self, steps: Mapping[str, Step]) -> list[tuple[str, End, End]]:
        try:
            rows = _rows(self._client.select(self.endpoint, _query({**steps, **_SIGNS_OF_LIFE})))
            if not any(name == "has_data" for name, _, _ in rows):
                raise ServiceError(f"{self.endpoint} answers, but it does not hold Wikidata's films.")
        except ServiceError as error:
            self.is_failing = not isinstance(error, AskedToWait | Refused)
            raise
        self.is_failing = False
        self.updated_on = _latest([end for name, _, end in rows if name == "updated"])
        return [row for row in rows if row[0] in steps]


def _query(steps: Mapping[str, Step]) -> str:
    patterns = [_pattern(name, step) for name, step in steps.items() if step.starts]
    return _PREFIXES + "SELECT ?step ?start ?end WHERE {\n" + "\nUNION ".join(patterns) + "\n}"


def _pattern(name: str, step: Step) -> str:
    triple = f"?end {step.link} ?start" if step.is_backward else f"?start {step.link} ?end"
    keep = f" FILTER({step.keep})" if step.keep else ""
    return f'{{ VALUES ?start {{ {" ".join(step.starts)} }} {triple} .{keep} BIND("{name}" AS ?step) }}'


def _rows(cells: list[dict[str, Cell]]) -> list[tuple[str, End, End]]:
    try:
        return [(row["step"].value, _end(row["start"]), _end(row["end"])) for row in cells]
    except KeyError:
        raise ServiceError("The query service's reply is not in the expected form.") from None


def _end(cell: Cell) -> End:
    if not cell.is_address or not re.fullmatch(r"[\w:/.%#-]+", cell.value, re.ASCII):
        return End(cell.value, language=cell.language)
    item = re.fullmatch(r"http://www\.wikidata\.org/entity/(Q[0-9]{1,11})", cell.value)
    return End(cell.value, f"wd:{item[1]}" if item else f"<{cell.value}>")


def _latest(moments: list[End]) -> date:
    """A service that does not date its data is taken to be current."""
    days = []
    for moment in moments:
        with suppress(ValueError):
            days.append(date.fromisoformat(moment.text[:10]))
    return max(days, default=date.today())

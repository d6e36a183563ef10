"""What was understood of a request, piece by piece."""

import re
from typing import Any, NamedTuple

_LEAD_IN = re.compile(r"(?i)(?:\b(?:and|but|or|with|from|in|about|like|similar to|for|an?|the)\s+){1,3}$")


class Piece(NamedTuple):
    """One thing that was understood, and where in the request it was said.

    `value` is a film's id, a limit, the name of a mood or a leaning, or else terms, of which any will do.
    `negation` is where the words that rule it out begin. `is_slight` marks "less scary", beside "not scary".
    """

    kind: str
    label: str
    value: Any
    start: int
    end: int
    is_unwanted: bool = False
    negation: int | None = None
    is_slight: bool = False

    @property
    def span(self) -> tuple[int, int]:
        return self.start if self.negation is None else self.negation, self.end


class Request(NamedTuple):
    """`chattiness` runs from 0, for a bare wish, to 1."""

    text: str
    pieces: list[Piece]
    chattiness: float

    def wanted(self, *kinds: str) -> list[Piece]:
        return [piece for piece in self.pieces if piece.kind in kinds and not piece.is_unwanted]

    def unwanted(self, *kinds: str) -> list[Piece]:
        return [piece for piece in self.pieces if piece.kind in kinds and piece.is_unwanted]

    def words_of(self, pieces: list[Piece]) -> str:
        return " ".join(dict.fromkeys(self.text[piece.start : piece.end] for piece in pieces))

    def less(self, pieces: list[Piece]) -> str:
        """The text less these pieces, and less the words that rule them out."""
        letters = list(self.text)
        for start, end in (piece.span for piece in pieces):
            letters[start:end] = " " * len(letters[start:end])
        return " ".join("".join(letters).split())

    def without(self, piece: Piece) -> str:
        """The text that says all the rest."""
        same = [own for own in self.pieces if (own.kind, own.label) == (piece.kind, piece.label)]
        same = [own for own in same if own.kind != "film" or own.value == piece.value]
        text = self.text
        for own in reversed({own.start: own for own in same}.values()):
            text = self._cut(text, own)
        text = re.sub(r"\s+(?=[,.])|,(?=\s*,)", "", " ".join(text.split()))
        text = re.sub(r"(?i)^(?:[\s,]|(?:and|but|or)\b)+", "", text).strip(" ,")
        return text if len(self.pieces) > len(same) else ""

    def _cut(self, text: str, piece: Piece) -> str:
        """What leads up to a list stays for the rest of it: the "no" of "no war or crime", or a "like"."""
        fellows = [own for own in self.pieces if own.negation == piece.negation and own.negation is not None]
        if later := [own.start for own in fellows if own.start > piece.start]:
            return text[: piece.start] + text[later[0] :]
        if earlier := [own.end for own in fellows if own.start < piece.start]:
            return text[: earlier[-1]] + text[piece.end :]
        before, after = text[: piece.span[0]], text[piece.end :]
        joined = re.match(r"(?i),? (?:and |or )?(?!but\b)(?=\w)", after)
        if piece.kind == "film" and joined:
            return before + after[joined.end() :]
        return _LEAD_IN.sub("", before) + " " + after

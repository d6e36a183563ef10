"""How far a word such as "no" reaches in a request."""

import re

from recommender.formats.asking import limits
from recommender.formats.asking.pieces import Piece
from recommender.formats.asking.terms import words_in
from recommender.formats.asking.vocabulary import LESSENINGS, OF_VERBS, OPPOSITES, TURNS

# In idle words, as in "not really in the mood for any horror".
LONGEST_REACH = 7

_WORDS, _LIMITS = ("theme", "unknown"), ("years", "runtime", "age")
_BREAK = re.compile(r"[.,;!?()]| [-–—] ")
_REST_OF_A_LIST = re.compile(r"(?i)(?: ?[\w-]+)?(?:, [\w -]{1,25}){0,20},? (?:or|nor|and) ")
_END_OF_AN_ITEM = re.compile(r"\s*(?:[,.;!]|$)")
_REFUSAL = re.compile(
    r"(?i)[ -]free\b| excluded\b|"
    r"(?: films| movies)? (?:is|are)(?:(?:n['’]?t| not)(?: really)? (?:my|our|for [mu]\w+)\b"
    r"(?: thing)?| (?:out|a no|off the table|banned)(?! ?\w))"
)


def with_negations(text: str, pieces: list[Piece]) -> list[Piece]:
    """The pieces in order, less the negations, and with what those rule out marked."""
    marked: list[Piece] = []
    negation: Piece | None = None
    last: Piece | None = None
    for piece in pieces:
        if piece.kind == "negation":
            # The second of "no, not horror" begins anew. That of "I don't hate horror" undoes the first.
            is_undone = negation is not None and negation is last and _reaches(text, negation, piece)
            negation = None if is_undone and piece.label.startswith(("hate", "dislike")) else piece
        elif negation and last and _is_ruled_out(text, negation, last, piece):
            is_slight = piece.kind == "mood" and negation.label in LESSENINGS
            marked.append(_negated(piece, negation.start)._replace(is_slight=is_slight))
        else:
            negation = None
            marked.append(_by_its_own_marks(text, piece))
        last = piece
    return marked


def _is_ruled_out(text: str, negation: Piece, last: Piece, piece: Piece) -> bool:
    if last is negation:
        return _reaches(text, negation, piece)
    return piece.start == last.start or _goes_on(text, negation, last, piece)


def _reaches(text: str, negation: Piece, piece: Piece) -> bool:
    gap = text[negation.end : piece.start]
    words = words_in(gap)
    is_a_story = negation.label in OF_VERBS and piece.kind in _WORDS and not words
    is_near = len(words) <= LONGEST_REACH and TURNS.isdisjoint(words) and not _BREAK.search(gap)
    return is_near and not is_a_story and piece.kind != "age"


def _goes_on(text: str, negation: Piece, last: Piece, piece: Piece) -> bool:
    """Whether a piece is in one list, or one phrase, with the last that was ruled out."""
    gap = text[last.end : piece.start].lower()
    words = [word for word in words_in(gap.replace("&", "and")) if word not in ("films", "movies", "stuff")]
    is_alike = last.kind == piece.kind or {last.kind, piece.kind} <= {"genre", *_WORDS}
    if re.search(r"[.;!?]", gap) or piece.is_unwanted or piece.kind == "age":
        return False
    if words[:1] == ["or"] or gap.strip() == "/":
        return len(words) <= LONGEST_REACH and TURNS.isdisjoint(words[1:])
    if words:
        is_more_to_shun = piece.kind == "mood" and piece.value in ("Gory", "Violent", "Sexual")
        return words == ["and"] and (is_alike or is_more_to_shun) and piece.kind != "runtime"
    if piece.kind in _LIMITS and not is_alike:
        return False
    if "," in gap:
        is_a_bare_genre = last.kind == piece.kind == "genre" and _END_OF_AN_ITEM.match(text, piece.end)
        return bool(is_a_bare_genre or _REST_OF_A_LIST.match(text, piece.end))
    # "No cheesy romance" asks for no romance, but "non-violent thriller" asks for a thriller.
    is_of_one_word = negation.label in ("non", *LESSENINGS) or last.kind in ("mood", *_LIMITS)
    if piece.kind in _WORDS:
        return last.kind in (*_WORDS, "mood") and negation.label != "non"
    return not is_of_one_word and (is_alike or last.kind in (*_WORDS, "country"))


def _by_its_own_marks(text: str, piece: Piece) -> Piece:
    """As in "-animation", "gore-free" and "horror is not my thing"."""
    if text[max(piece.start - 2, 0) : piece.start].lstrip() == "-":
        return _negated(piece, piece.start - 1)
    refusal = _REFUSAL.match(text, piece.end)
    if refusal and (piece.kind not in _WORDS or refusal[0] != " free"):
        return _negated(piece, piece.start)._replace(end=refusal.end())
    return piece


def _negated(piece: Piece, negation: int) -> Piece:
    piece = piece._replace(negation=negation)
    if piece.kind in ("years", "runtime") and None in piece.value:
        _, label, value = limits.opposite(piece.kind, *piece.value)
        return piece._replace(label=label, value=value)
    if piece.kind == "leaning" and piece.value in OPPOSITES:
        return piece._replace(label=OPPOSITES[piece.value], value=OPPOSITES[piece.value])
    return piece._replace(is_unwanted=True)

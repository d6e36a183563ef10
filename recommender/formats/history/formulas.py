"""Keeps a spreadsheet from running people's text as a formula."""

import re

# A spreadsheet runs a cell that starts so as a formula, unless an apostrophe comes first. In many countries
# it also starts a new cell at each semicolon, and then a new row at each line break.
_FORMULA = r"(?='*(?:[^\S\n]|\")*[=+\-@])"
_SIGNS_AS_ENTITIES = {ord(sign): f"&#{ord(sign)};" for sign in "=+-@"}


def guarded(text: str) -> str:
    return re.sub(rf"(^|;|\n){_FORMULA}", r"\1'", text)


def unguarded(cell: str) -> str:
    return re.sub(rf"(^|;|\n)'{_FORMULA}", r"\1", cell)


def guarded_html(html: str) -> str:
    """With entities for the signs, so that a site which shows the HTML shows no apostrophe."""
    return re.sub(r"(?:^|[;\n])[=+\-@\s\"]+", lambda start: start[0].translate(_SIGNS_AS_ENTITIES), html)

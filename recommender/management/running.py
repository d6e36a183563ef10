"""What the commands that run the site have in common."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable

from django.conf import settings

from recommender.services.errors import Refusal


def whole_number(least: int, most: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            raise ArgumentTypeError(f"must be a whole number from {least} to {most}, not {text!r}")
        return int(text)

    return read


def add_address_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="Address to listen on (default: %(default)s).")
    parser.add_argument("--port", type=whole_number(0, 65535), default=8000, help="Default: %(default)s.")


def refuse_if_embedded(command: str) -> None:
    if settings.EMBEDDED:
        raise Refusal(f"`{command}` needs DATABASE_URL and REDIS_URL. Without them, `serve` does its work.")

"""Keeps secrets out of the logs, and passes errors on to the status page."""

import logging
import re

from django.apps import apps
from django.db import InterfaceError, OperationalError

# Tokens and links, the signed part of a reset or undo address, and a password in a URL.
_SECRET = re.compile(
    r"\b[0-9a-f]{40}\b|(?<=/reset/)[^\s'\"]+|(?<=/undo/)[^\s'\"]+|(?<=://)[^\s/@]*:[^\s/@]+(?=@)"
)


class WithoutSecrets(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = _SECRET.sub("***", record.getMessage()), None
        if record.exc_info:
            record.exc_text = _SECRET.sub("***", logging.Formatter().formatException(record.exc_info))
        return True


class ToStatusPage(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        is_database_down = (
            isinstance(error, OperationalError | InterfaceError) or getattr(record, "status_code", 0) == 503
        )
        if apps.ready and not is_database_down:
            from recommender.services import notices  # Logging is set up before the models.

            cause = _SECRET.sub("***", f" {type(error).__name__}: {error}") if error else ""
            notices.note("error", record.getMessage().partition("\n")[0] + cause)

"""The `recsite` command, which is also `manage.py`."""

import os
import sys
from importlib import import_module

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import OperationalError

from recommender.engine.errors import TooLarge
from recommender.formats.errors import FormatError
from recommender.services.errors import Refusal
from recommender.start_up import set_up_django


def main() -> None:
    settings_module = os.environ.setdefault("DJANGO_SETTINGS_MODULE", "recsite.settings")
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        # Django would put a bad setting off until its first use, and show a traceback.
        import_module(settings_module)
        set_up_django()
        execute_from_command_line(["recsite", *sys.argv[1:]])
    except BrokenPipeError:
        os._exit(1)  # The reader, such as `head`, has had enough; a normal exit would flush again.
    except (ImproperlyConfigured, Refusal, FormatError, TooLarge, OSError) as error:
        sys.exit(f"Error: {error}")
    except OperationalError as error:
        sys.exit(f"Error: the database cannot be used: {str(error).splitlines()[0]}")
    except KeyboardInterrupt:
        sys.exit(130)

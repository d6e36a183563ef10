import gc

import django


def set_up_django() -> None:
    """Load the site's code. It is never garbage, and searching it for some takes a third of the time."""
    gc.disable()
    try:
        django.setup()
    finally:
        gc.freeze()
        gc.enable()

import argparse
import os
import platform
import sys
import tempfile
from importlib import import_module

import django

from benchmarks import report
from devtools.processes import clean_environment

PARTS = (
    "accuracy",
    "diarists",
    "order",
    "tastes",
    "likes",
    "events",
    "asking",
    "dials",
    "weights",
    "ablation",
    "ask_weights",
    "transformer",
    "speed",
    "release",
    "load",
    "scale",
    "catalogue",
    "home",
    "lists",
    "sample",
    "soak",
    "small",
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("parts", nargs="+", choices=PARTS)
    with tempfile.TemporaryDirectory() as folder:
        environment = clean_environment()  # Never the developer's own site.
        os.environ.clear()
        os.environ.update(environment, RECSITE_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="recsite.settings")
        django.setup()
        print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
        for part in parser.parse_args().parts:
            import_module(f"benchmarks.{part}").run()
    sys.exit(f"\nRegressions: {len(report.regressions)}." if report.regressions else 0)

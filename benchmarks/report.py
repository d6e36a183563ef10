"""Timing, and tables in Markdown."""

import time
from collections.abc import Callable, Iterable, Sequence

import numpy as np

missed: list[str] = []


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def race(*sides: Callable[[], object], rounds: int = 3) -> list[float]:
    """Each side's median time. They take turns, so that a slow spell falls on all of them."""
    return np.median([[seconds(side) for side in sides] for _ in range(rounds)], axis=0).tolist()


def at_most(value: float, limit: float, style: str = "{:.2f}×") -> str:
    return _judged(value <= limit, f"{style.format(value)} (≤ {style.format(limit)})")


def at_least(value: float, limit: float, style: str = "{:.2f}×") -> str:
    return _judged(value >= limit, f"{style.format(value)} (≥ {style.format(limit)})")


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Rows are printed as they are measured."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def _judged(is_met: bool, text: str) -> str:
    if is_met:
        return text
    missed.append(text)
    return f"{text} **missed**"

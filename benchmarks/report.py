"""Timing, and tables in Markdown."""

import time
from collections.abc import Callable, Iterable, Sequence

import numpy as np

regressions: list[str] = []


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def race(*sides: Callable[[], object], rounds: int = 3) -> list[float]:
    """Each side's median time. They take turns, so that a slow spell falls on all of them."""
    return np.median([[seconds(side) for side in sides] for _ in range(rounds)], axis=0).tolist()


def at_most(value: float, target: float, style: str = "{:.2f}×", *, held: float | None = None) -> str:
    """Where a target has never been met, `held` is what has, and only falling behind that fails the run."""
    text = f"{style.format(value)} (≤ {style.format(target)})"
    return _judged(text, is_met=value <= target, is_held=held is not None and value <= held)


def at_least(value: float, target: float, style: str = "{:.2f}×", *, held: float | None = None) -> str:
    text = f"{style.format(value)} (≥ {style.format(target)})"
    return _judged(text, is_met=value >= target, is_held=held is not None and value >= held)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Rows are printed as they are measured."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def _judged(text: str, *, is_met: bool, is_held: bool) -> str:
    if is_met:
        return text
    if is_held:
        return f"{text}, not yet met"
    regressions.append(text)
    return f"{text} **regressed**"

"""RecTools' SASRec on Beauty, given twenty times our build's time. It installs PyTorch, apart."""

import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import shops, trials
from benchmarks.report import table
from devtools.processes import CHECKOUT
from recommender.engine.evaluation.metrics import list_quality

# RecTools needs an older numpy than ours.
PEER, ENVIRONMENT = "rectools[torch]==0.19.0", CHECKOUT / ".venv-sasrec"
TIMES_AS_LONG = 20


def run() -> None:
    if not ENVIRONMENT.exists():
        subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)
    subprocess.run([ENVIRONMENT / "bin/python", "-m", "pip", "install", "--quiet", PEER], check=True)
    split = shops.papers_split("beauty")
    split = replace(split, test=split.test[split.test["user"] % 2 == 1])
    started = time.perf_counter()
    recommender = trials.fitted(split.ratings)
    seconds = time.perf_counter() - started
    ours = {user: recommender.top(split.known[user]) for user in split.held_out}
    people = {user: split.known[user] for user in split.held_out}
    known = [
        (user, film, when)
        for user, own in people.items()
        for film, when in zip(own.film_ids, np.asarray(own.times), strict=True)
    ]
    theirs = _lists_by_sasrec(np.array(split.train[["user", "film", "time"]].tolist()), known, seconds)
    rows = [
        [name, f"{taken:.0f} s", f"{list_quality(lists, split.held_out, 1).ndcg:.3f}"]
        for name, taken, lists in [
            ("`best-match`", seconds, ours),
            ("SASRec", TIMES_AS_LONG * seconds, theirs),
        ]
    ]
    table(["Beauty", "Training", "nDCG@10"], rows)


def _lists_by_sasrec(train: np.ndarray, known: list[tuple], our_seconds: float) -> dict[int, np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "rows"), train=train, known=np.array(known, np.int64))
        script = Path(__file__).with_name("sasrec.py")
        command = [str(ENVIRONMENT / "bin/python"), "-P", str(script), str(TIMES_AS_LONG * our_seconds)]
        subprocess.run(command, cwd=folder, check=True)
        picks = np.load(Path(folder, "picks.npy"))
    return {int(own[0, 0]): own[:, 1] for own in picks.reshape(-1, 10, 2)}

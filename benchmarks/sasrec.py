"""For `transformer.py`: trains on rows.npz for so many seconds, and writes each user's ten to picks.npy."""

import sys
from datetime import timedelta

import numpy as np
import pandas as pd
from pytorch_lightning import Trainer, seed_everything
from rectools.dataset import Dataset
from rectools.models import SASRecModel

# Small and with sampled negatives, since the full softmax would get through few epochs on a CPU.
SETTINGS = {
    "n_factors": 64,
    "n_heads": 1,
    "session_max_len": 20,
    "dropout_rate": 0.3,
    "loss": "sampled_softmax",
    "n_negatives": 64,
    "lr": 0.003,
}


def data_set(rows: np.ndarray) -> Dataset:
    frame = pd.DataFrame({"user_id": rows[:, 0], "item_id": rows[:, 1], "weight": 1.0})
    return Dataset.construct(frame.assign(datetime=pd.to_datetime(rows[:, 2], unit="s")))


def trainer() -> Trainer:
    limit = timedelta(seconds=float(sys.argv[1]))
    return Trainer(
        max_time=limit, max_epochs=-1, logger=False, enable_checkpointing=False, enable_progress_bar=False
    )


if __name__ == "__main__":
    seed_everything(0)
    rows = np.load("rows.npz")
    model = SASRecModel(**SETTINGS, get_trainer_func=trainer).fit(data_set(rows["train"]))
    print(f"SASRec made {model.fit_trainer.current_epoch} passes over the data.")
    picks = model.recommend(np.unique(rows["known"][:, 0]), data_set(rows["known"]), k=10, filter_viewed=True)
    np.save("picks.npy", picks[["user_id", "item_id"]].to_numpy(np.int64))

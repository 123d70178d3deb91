"""The PyTorch side of tuning.py: for each saved fit, train the network and then its forests."""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import torch
from networks_torch import Network, fit
from sklearn.ensemble import RandomForestRegressor


def fit_and_forecast(path):
    saved = dict(np.load(path))
    settings = SimpleNamespace(**json.loads(str(saved.pop("settings"))))
    job = {key: torch.from_numpy(values) for key, values in saved.items()}
    fit(job, settings)
    # Only the time is wanted, and an untrained trunk's features cost a forest the same.
    with torch.no_grad():
        features = Network(job, settings).eval().trunk(job["inputs"]).numpy()
    for target in saved["target"].T:
        forest = RandomForestRegressor(
            settings.trees,
            min_samples_leaf=settings.leaf,
            max_features=float(settings.feature_share),
            max_samples=min(settings.rows, len(target)),
            random_state=0,
        )
        forest.fit(features, target).predict(features)


if __name__ == "__main__":
    torch.set_num_threads(1)
    for path in Path(sys.argv[1]).glob("*.npz"):
        fit_and_forecast(path)

from pathlib import Path

import pandas as pd
import pytest

import tailgp


@pytest.fixture(scope="session")
def path():
    return Path(__file__).parents[2] / "examples" / "data" / "pbcseq.csv"


@pytest.fixture(scope="session")
def visits(path):
    return pd.read_csv(path)


@pytest.fixture(scope="session")
def model():
    return {"mean": "log_bili ~ years + sex", "subject": "id", "kernel": "matern32(years)", "family": "t"}


@pytest.fixture(scope="session")
def fit(visits, model):
    return tailgp.fit(visits, **model)

"""tailgp, through its Python package, with default settings."""

from functools import partial
from typing import Any

import numpy as np

import tailgp

from ..data import held_out_score
from ..task import Result, Task, timed


def arguments(task: Task) -> dict[str, Any]:
    return task.model.arguments | {"context": tailgp.Context(backend="cuda" if task.gpu else "cpu")}


def one_pass(task: Task) -> Result:
    likelihood, values = tailgp.Likelihood(task.data, **arguments(task)), np.array(task.model.values, dtype=float)
    likelihood.evaluate(values)
    seconds, result = timed(lambda: likelihood.evaluate(values))
    return Result(seconds, [result.loglik, *result.gradient])


def whole_fit(task: Task) -> Result:
    seconds, fit = timed(partial(tailgp.fit, task.data, **arguments(task)))
    return Result(seconds, [fit.loglik], f"{fit.status} in {fit.passes:.1f} passes")


def each_fit(task: Task) -> Result:
    seconds, fits = timed(partial(tailgp.fit_each, task.data, "id", **arguments(task)))
    return Result(seconds, fits.table()["loglik"])


def field_fit(task: Task) -> Result:
    seconds, fit = timed(partial(tailgp.fit, task.data, **arguments(task)))
    law = fit.predict(task.held_out, given=task.data, context=arguments(task)["context"])
    score = held_out_score(task.held_out["y"], np.asarray(law["estimate"]), np.asarray(law["sd"]))
    return Result(seconds, score, f"{fit.status} in {fit.passes:.1f} passes")

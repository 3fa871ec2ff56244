"""scikit-learn's GaussianProcessRegressor."""

import multiprocessing

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from threadpoolctl import threadpool_limits

from ..data import places
from ..task import CORES, Array, Result, Task, time_once, timed


def regressor(variance: float, lengthscale: float, noise: float) -> GaussianProcessRegressor:
    return GaussianProcessRegressor(
        ConstantKernel(variance) * Matern(lengthscale, nu=1.5) + WhiteKernel(noise), alpha=0
    )


def single_pass(task: Task) -> Result:
    values = np.array(task.model.values)
    process = regressor(*values).set_params(optimizer=None).fit(places(task.data), task.data["y"])
    seconds, (loglik, gradient) = timed(lambda: process.log_marginal_likelihood(np.log(values), eval_gradient=True))
    return Result(seconds, [loglik, *(gradient / values)])


def fit_curve(t: Array, y: Array) -> float:
    """From one start, at the curve's own scales."""
    return regressor(0.9 * y.var(), np.ptp(t) / 5, 0.1 * y.var()).fit(t[:, None], y).log_marginal_likelihood_value_


def each_fit(task: Task) -> Result:
    ends = np.cumsum(np.bincount(task.data["id"]))[:-1]
    curves = list(zip(np.split(task.data["t"], ends), np.split(task.data["y"], ends), strict=True))
    with threadpool_limits(1), multiprocessing.get_context("fork").Pool(CORES) as pool:
        return Result(*time_once(lambda: pool.starmap(fit_curve, curves, 4)), "a process for each core, one start")

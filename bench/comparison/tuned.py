"""A cohort's pass and whole fit, given a framework's function for the subjects' scores."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from .data import fixed_effects
from .formulas import Tensor
from .task import Array, Columns, Result, Task, quickest, time_once, timed

# From beta and theta, and a reduction of a batch's scores, to the sum of those reductions.
Evaluate = Callable[[Array, Callable[[Tensor], Tensor]], Array]
Settings = Iterable[tuple[str, Evaluate]]

COEFFICIENTS = 6


def total(scores: Tensor) -> Tensor:
    return scores.sum(0)


def outer_product(scores: Tensor) -> Tensor:
    return scores[:, 1:].T @ scores[:, 1:]


def best_setting(task: Task, settings: Settings) -> tuple[str, Evaluate]:
    return quickest(settings, np.array(task.model.values, dtype=float), total)


def cohort_pass(task: Task, settings: Settings) -> Result:
    name, evaluate = best_setting(task, settings)
    values = np.array(task.model.values, dtype=float)
    return Result(*timed(lambda: evaluate(values, total)), name)


def constrained(free: Array) -> Array:
    """From beta, logarithms, and the inverse tanh of D's correlation."""
    beta, theta = free[:COEFFICIENTS], np.exp(free[COEFFICIENTS:])
    theta[3] = np.tanh(free[COEFFICIENTS + 3]) * np.sqrt(theta[2] * theta[4])
    return np.concatenate([beta, theta])


def fit(data: Columns, evaluate: Evaluate) -> tuple[float, int, Array]:
    """The log-likelihood, the passes and the standard errors.

    It starts from least squares, and the outer product of the scores there scales the search, which saves L-BFGS most
    of its passes. The errors come from the outer product too, which is the cheapest kind.
    """
    beta, squares, *_ = np.linalg.lstsq(fixed_effects(data), data["y"])
    share = np.log(squares[0] / len(data["y"]) / 4)
    start = np.concatenate([beta, [share, np.log(np.ptp(data["t"]) / 4), share, 0, share, share, np.log(8)]])

    def jacobian(free: Array) -> Array:
        return np.array([constrained(free + step).imag for step in 1e-20j * np.eye(len(free))]).T * 1e20

    information = jacobian(start).T @ evaluate(constrained(start), outer_product) @ jacobian(start)
    scale = np.linalg.inv(np.linalg.cholesky(information)).T

    def loss(steps: Array) -> tuple[float, Array]:
        free = start + scale @ steps
        sums = evaluate(constrained(free), total)
        return -sums[0], -sums[1:] @ jacobian(free) @ scale

    optimum = minimize(loss, np.zeros(len(start)), jac=True, method="L-BFGS-B", options={"maxcor": 30})
    information = evaluate(constrained(start + scale @ optimum.x), outer_product)
    return -optimum.fun, optimum.nfev + 2, np.sqrt(np.diag(np.linalg.inv(information)))


def whole_fit(task: Task, settings: Settings) -> Result:
    name, evaluate = best_setting(task, settings)
    evaluate(np.array(task.model.values, dtype=float), outer_product)  # compiles it
    with threadpool_limits(1, "blas"):  # or the optimiser's idle threads would spin on the framework's cores
        seconds, (loglik, passes, _) = time_once(lambda: fit(task.data, evaluate))
    return Result(seconds, [loglik], f"{name}; L-BFGS, {passes} passes")

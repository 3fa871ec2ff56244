"""The tuned peers' arithmetic, with hand-written gradients. `xp` is torch or jax.numpy, whose compiler fuses each one.

For a cohort, theta holds the variance, the lengthscale, D's lower triangle, the noise and nu.
"""

import math
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from scipy.special import digamma, gammaln

from .task import Array

Tensor = Any


class Batch(NamedTuple):
    """Subjects padded to one size. The padding has zeros here, and the identity in a covariance matrix."""

    t: Tensor  # subjects x n
    x: Tensor  # subjects x n x coefficients
    y: Tensor  # subjects x n
    mask: Tensor  # subjects x n
    sizes: Tensor  # subjects
    eye: Tensor  # n x n


def t_constants(nu: float, most: int) -> Array:
    """For each size, the part of the log-density that is free of the data, and its derivative in nu."""
    n = np.arange(most + 1)
    value = gammaln((nu + n) / 2) - gammaln(nu / 2) - n / 2 * np.log(nu * np.pi)
    return np.stack([value, (digamma((nu + n) / 2) - digamma(nu / 2) - n / nu) / 2])


def cohort_system(xp: ModuleType, theta: Tensor, beta: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
    """The covariance matrices and the residuals."""
    a, b, mask = batch.t[:, :, None], batch.t[:, None, :], batch.mask
    process = theta[0] * xp.exp((a - b) ** 2 * (-0.5 / theta[1] ** 2))
    signal = (process + (theta[2] + theta[3] * a) + (theta[3] + theta[4] * a) * b) * mask[:, :, None] * mask[:, None, :]
    return signal + batch.eye * (theta[5] * mask + 1 - mask)[:, :, None], batch.y - (batch.x * beta).sum(2)


def cohort_scores(
    xp: ModuleType, theta: Tensor, constants: Tensor, batch: Batch, pivots: Tensor, inverse: Tensor, residual: Tensor
) -> Tensor:
    """For each subject, the log-likelihood and its derivatives in beta and theta."""
    t, n, nu = batch.t, batch.sizes, theta[6]
    alpha = (inverse * residual[:, None, :]).sum(2)
    distance = (alpha * residual).sum(1)
    weight, log_excess = (nu + n) / (nu + distance), xp.log1p(distance / nu)
    weighted = weight[:, None] * alpha

    g = (weighted[:, :, None] * alpha[:, None, :] - inverse) * (batch.mask / 2)[:, :, None]
    squares = (t[:, :, None] - t[:, None, :]) ** 2
    g_process = g * xp.exp(squares * (-0.5 / theta[1] ** 2))
    g_ones, g_times = g.sum(2), (g * t[:, None, :]).sum(2)
    of_theta = [
        g_process.sum((1, 2)),
        (g_process * squares).sum((1, 2)) * theta[0] / theta[1] ** 3,
        g_ones.sum(1),
        2 * g_times.sum(1),
        (g_times * t).sum(1),
        ((weighted * alpha - xp.diagonal(inverse, 0, 1, 2)) * batch.mask).sum(1) / 2,
        constants[1][n] + (weight * distance / nu - log_excess) / 2,
    ]
    loglik = constants[0][n] - xp.log(pivots).sum(1) - (nu + n) / 2 * log_excess
    return xp.concatenate([loglik[:, None], (weighted[:, :, None] * batch.x).sum(1), xp.stack(of_theta, 1)], 1)


def matern_lags(xp: ModuleType, theta: Tensor, x1: Tensor, x2: Tensor) -> Tensor:
    return xp.sqrt((x1[:, None] - x1) ** 2 + (x2[:, None] - x2) ** 2) * (math.sqrt(3) / theta[1])


def single_signal(xp: ModuleType, theta: Tensor, x1: Tensor, x2: Tensor) -> Tensor:
    """Matern 3/2. Here theta holds the variance, the lengthscale and the noise."""
    r = matern_lags(xp, theta, x1, x2)
    return theta[0] * (1 + r) * xp.exp(-r)


def single_scores(
    xp: ModuleType, theta: Tensor, x1: Tensor, x2: Tensor, y: Tensor, pivots: Tensor, inverse: Tensor
) -> Tensor:
    alpha, r = inverse @ y, matern_lags(xp, theta, x1, x2)
    g = (alpha[:, None] * alpha - inverse) * xp.exp(-r) / 2
    loglik = -xp.log(pivots).sum() - (alpha @ y + len(y) * math.log(2 * math.pi)) / 2
    of_noise = (alpha @ alpha - xp.trace(inverse)) / 2
    return xp.stack([loglik, (g * (1 + r)).sum(), (g * r * r).sum() * theta[0] / theta[1], of_noise])

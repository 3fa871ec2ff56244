"""celerite2, through its JAX interface, which has its compiled gradients."""

from collections.abc import Callable

from celerite2.jax import GaussianProcess, terms
from jax import Array as Tensor

from ..series import series_pass
from ..task import Result, Task


def one_pass(task: Task, kernel: Callable[[Tensor, Tensor], terms.Term]) -> Result:
    def loglik(theta: Tensor, t: Tensor, y: Tensor) -> Tensor:
        return GaussianProcess(kernel(theta[0], theta[1]), t, diag=theta[2] + 0 * t).log_likelihood(y)

    return series_pass(task, loglik, [1])


def matern12(task: Task) -> Result:
    return one_pass(task, lambda variance, lengthscale: terms.RealTerm(a=variance, c=1 / lengthscale))


def matern32(task: Task) -> Result:
    """Its Matern 3/2 is an oscillator of frequency eps, which is exact only in the limit."""
    return one_pass(
        task, lambda variance, lengthscale: terms.Matern32Term(sigma=variance**0.5, rho=lengthscale, eps=1e-3)
    )

"""tinygp's quasiseparable solver."""

from jax import Array as Tensor
from tinygp import GaussianProcess
from tinygp.kernels import quasisep

from ..series import SERIES_IN_A_CALL, series_pass
from ..task import Result, Task


def one_pass(task: Task, shape: type) -> Result:
    def loglik(theta: Tensor, t: Tensor, y: Tensor) -> Tensor:
        kernel = shape(scale=theta[1], sigma=theta[0] ** 0.5)
        return GaussianProcess(kernel, t, diag=theta[2], assume_sorted=True).log_probability(y)

    return series_pass(task, loglik, [1_000, 10_000] if task.gpu else [1, 10, SERIES_IN_A_CALL])


def matern12(task: Task) -> Result:
    return one_pass(task, quasisep.Exp)


def matern32(task: Task) -> Result:
    return one_pass(task, quasisep.Matern32)

"""GPyTorch, made to use an exact Cholesky at all sizes. It has no t process."""

import math
from functools import partial
from typing import Any

import gpytorch
import torch
from gpytorch.constraints import Positive
from torch import Tensor

from ..batching import batchings, make_batches
from ..data import places
from ..formulas import Batch
from ..task import Result, Task, fastest, timed
from .with_torch import add_up, uploader

EXACT = gpytorch.settings.max_cholesky_size(10**9)
UNCHECKED = gpytorch.settings.debug(False)


class Process:
    """Its constraints transform nothing, so that gradients are in the values themselves."""

    def __init__(self, task: Task, shape: Any) -> None:
        positive = partial(Positive, transform=None)
        self.kernel = gpytorch.kernels.ScaleKernel(
            shape(lengthscale_constraint=positive()), outputscale_constraint=positive()
        )
        self.likelihood = gpytorch.likelihoods.GaussianLikelihood(noise_constraint=positive())
        torch.nn.ModuleList([self.kernel, self.likelihood]).to("cuda" if task.gpu else "cpu")
        self.theta = [self.kernel.raw_outputscale, self.kernel.base_kernel.raw_lengthscale, self.likelihood.raw_noise]
        for parameter, value in zip(self.theta, task.model.values, strict=True):
            parameter.data.fill_(value)

    def evaluate(self, x: Tensor, y: Tensor, padding: Tensor | int = 0) -> Tensor:
        """`padding` counts rows that are independent of all others and zero, whose density is taken out again."""
        law = self.likelihood(gpytorch.distributions.MultivariateNormal(torch.zeros_like(y), self.kernel(x)))
        loglik = law.log_prob(y).sum() + padding / 2 * torch.log(2 * math.pi * (self.theta[0] + self.theta[2][0]))
        return torch.stack([value.detach().sum() for value in (loglik, *torch.autograd.grad(loglik, self.theta))])


def cohort_pass(task: Task) -> Result:
    process = Process(task, gpytorch.kernels.RBFKernel)

    def of_batch(batch: Batch) -> Tensor:
        far_apart = 3 * (1 - batch.mask) * torch.arange(1, batch.t.shape[1] + 1, device=batch.t.device)
        return process.evaluate((batch.t + far_apart)[..., None], batch.y, (1 - batch.mask).sum())

    with EXACT, UNCHECKED:
        return fastest(
            (str(batching), partial(add_up, of_batch, make_batches(task.data, batching, uploader(task)), batching))
            for batching in batchings(task)
        )


def single_pass(task: Task) -> Result:
    process = Process(task, partial(gpytorch.kernels.MaternKernel, 1.5))
    x, y = map(uploader(task), (places(task.data), task.data["y"]))
    with EXACT, UNCHECKED:
        process.evaluate(x[:1000], y[:1000])  # loads the libraries
        return Result(*timed(lambda: process.evaluate(x, y).cpu().numpy()))

"""PyTorch, with hand-written gradients under torch.compile."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor

from .. import formulas, tuned
from ..batching import Batching, batchings, make_batches
from ..formulas import Batch
from ..task import Array, Result, Task, fastest

torch.set_default_dtype(torch.float64)
torch._dynamo.config.recompile_limit = 64  # past the limit it would quietly stop compiling

cohort_system = torch.compile(formulas.cohort_system, dynamic=True)
cohort_scores = torch.compile(formulas.cohort_scores, dynamic=True)
single_signal = torch.compile(formulas.single_signal, dynamic=True)
single_scores = torch.compile(formulas.single_scores, dynamic=True)

Invert = Callable[[Tensor], Tensor]


def uploader(task: Task) -> Callable[[np.ndarray], Tensor]:
    return partial(torch.tensor, device="cuda" if task.gpu else "cpu")


def invert_by_product(factor: Tensor) -> Tensor:
    eye = torch.eye(factor.shape[-1], device=factor.device).expand_as(factor)
    half = torch.linalg.solve_triangular(factor, eye, upper=False)
    return half.mT @ half


# Both give rows that are contiguous, and so share the compiled code.
INVERSES: dict[str, Invert] = {"trsm and gemm": invert_by_product, "potri": lambda f: torch.cholesky_inverse(f).mT}


def factor_and_invert(covariance: Tensor, invert: Invert) -> tuple[Tensor, Tensor]:
    factor = torch.linalg.cholesky_ex(covariance.mT)[0]  # symmetric, and so needs no transposing copy
    return factor.diagonal(0, -2, -1).contiguous(), invert(factor)


def add_up(function: Callable[[Batch], Tensor], batches: list[Batch], batching: Batching) -> Array:
    def with_threads(batch: Batch) -> Tensor:
        if torch.get_num_threads() != batching.threads:
            torch.set_num_threads(batching.threads)
        return function(batch)

    return torch.stack(batching.map(with_threads, batches)).sum(0).cpu().numpy()


def settings(task: Task) -> tuned.Settings:
    upload, most = uploader(task), int(np.bincount(task.data["id"]).max())

    def evaluate(batching: Batching, batches: list[Batch], invert: Invert, values: Array, reduce: Invert) -> Array:
        beta, theta = map(upload, np.split(values, [tuned.COEFFICIENTS]))
        constants = upload(formulas.t_constants(values[-1], most))

        def of_batch(batch: Batch) -> Tensor:
            covariance, residual = cohort_system(torch, theta, beta, batch)
            pivots, inverse = factor_and_invert(covariance, invert)
            return reduce(cohort_scores(torch, theta, constants, batch, pivots, inverse, residual))

        return add_up(of_batch, batches, batching)

    for batching in batchings(task):
        batches = make_batches(task.data, batching, upload)
        for name, invert in INVERSES.items():
            yield f"{batching}, {name}", partial(evaluate, batching, batches, invert)


def cohort_pass(task: Task) -> Result:
    return tuned.cohort_pass(task, settings(task))


def whole_fit(task: Task) -> Result:
    return tuned.whole_fit(task, settings(task))


def single_pass(task: Task) -> Result:
    upload = uploader(task)
    theta = upload(np.array(task.model.values))
    x1, x2, y = (upload(task.data[name]) for name in ("x1", "x2", "y"))

    def run(invert: Invert) -> Array:
        covariance = single_signal(torch, theta, x1, x2)
        covariance.diagonal().add_(theta[2])
        return single_scores(torch, theta, x1, x2, y, *factor_and_invert(covariance, invert)).cpu().numpy()

    # The product takes three times the operations, which only a GPU can make up for.
    return fastest((name, partial(run, INVERSES[name])) for name in (INVERSES if task.gpu else ["potri"]))

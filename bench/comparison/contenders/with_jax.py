"""JAX, with hand-written gradients under jax.jit."""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array as Tensor
from jax.lax import linalg
from threadpoolctl import ThreadpoolController

from .. import formulas, tuned
from ..batching import Batching, batchings, make_batches
from ..formulas import Batch
from ..task import Array, Result, Task, timed

Reduce = Callable[[Tensor], Tensor]


def factor_and_invert(covariance: Tensor, eye: Tensor) -> tuple[Tensor, Tensor]:
    """JAX has no potri."""
    factor = linalg.cholesky(covariance, symmetrize_input=False)
    half = linalg.triangular_solve(factor, jnp.broadcast_to(eye, factor.shape), left_side=True, lower=True)
    return jnp.diagonal(factor, 0, -2, -1), half.mT @ half


@partial(jax.jit, static_argnums=0)
def of_batch(reduce: Reduce, beta: Tensor, theta: Tensor, constants: Tensor, batch: Batch) -> Tensor:
    covariance, residual = formulas.cohort_system(jnp, theta, beta, batch)
    pivots, inverse = factor_and_invert(covariance, batch.eye)
    return reduce(formulas.cohort_scores(jnp, theta, constants, batch, pivots, inverse, residual))


def settings(task: Task) -> tuned.Settings:
    most, libraries = int(np.bincount(task.data["id"]).max()), ThreadpoolController()

    def evaluate(batching: Batching, batches: list[Batch], values: Array, reduce: Reduce) -> Array:
        beta, theta = np.split(values, [tuned.COEFFICIENTS])
        start = partial(of_batch, reduce, *jax.device_put((beta, theta, formulas.t_constants(values[-1], most))))
        with libraries.limit(limits=batching.threads):  # on the CPU, JAX calls SciPy's OpenBLAS
            parts = batching.map(start if task.gpu else lambda batch: start(batch).block_until_ready(), batches)
            return np.sum(jax.device_get(parts), 0)

    for batching in batchings(task):
        yield str(batching), partial(evaluate, batching, make_batches(task.data, batching, jnp.asarray))


def cohort_pass(task: Task) -> Result:
    return tuned.cohort_pass(task, settings(task))


def whole_fit(task: Task) -> Result:
    return tuned.whole_fit(task, settings(task))


def single_pass(task: Task) -> Result:
    def run(theta: Tensor, x1: Tensor, x2: Tensor, y: Tensor) -> Tensor:
        eye = jnp.eye(len(y))
        covariance = formulas.single_signal(jnp, theta, x1, x2) + theta[2] * eye
        return formulas.single_scores(jnp, theta, x1, x2, y, *factor_and_invert(covariance, eye))

    arguments = [jnp.array(task.model.values), *(jnp.asarray(task.data[name]) for name in ("x1", "x2", "y"))]
    compiled = jax.jit(run).lower(*arguments).compile()
    return Result(*timed(lambda: np.asarray(compiled(*arguments))))

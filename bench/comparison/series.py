"""A pass over many series of one length, for the peers that JAX differentiates."""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array as Tensor

from .batching import POOL
from .task import Array, Result, Task, fastest

# From the variance, the lengthscale and the noise, and one series' times and values.
Loglik = Callable[[Tensor, Tensor, Tensor], Tensor]

SERIES_IN_A_CALL = 100


def series_pass(task: Task, loglik: Loglik, widths: list[int]) -> Result:
    """A width is a number of series that are vectorised together; at 1, they run one after another."""
    subjects = int(task.data["id"][-1]) + 1
    calls = 1 if task.gpu else -(-subjects // SERIES_IN_A_CALL)
    t, y = (np.array_split(task.data[name].reshape(subjects, -1), calls) for name in ("t", "y"))
    theta, parts = jnp.array(task.model.values), jax.device_put(list(zip(t, y, strict=True)))

    @partial(jax.jit, static_argnums=0)
    def of_part(width: int, theta: Tensor, part: tuple[Tensor, Tensor]) -> Tensor:
        def of_series(one: tuple[Tensor, Tensor]) -> Tensor:
            return jnp.hstack(jax.value_and_grad(loglik)(theta, *one))

        return jax.lax.map(of_series, part, batch_size=width if width > 1 else None).sum(0)

    def run(width: int) -> Array:
        return np.sum(list(POOL.map(lambda part: np.asarray(of_part(width, theta, part)), parts)), 0)

    return fastest((f"JAX, {width} series at a time", partial(run, width)) for width in widths)

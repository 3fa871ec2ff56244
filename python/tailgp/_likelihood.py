"""The log-likelihood, for callers with their own optimiser or sampler."""

from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

import tailgp._core as core
from tailgp._columns import doubles, on_device
from tailgp._fitting import doubts_on
from tailgp._frames import Frame, frames_like, table_of
from tailgp._model import ModelOptions, model_of
from tailgp._results import Fit, tell


class Evaluation(NamedTuple):
    loglik: float
    gradient: NDArray[np.float64]
    """In the order of `Likelihood.names`."""
    weight: NDArray[np.float64]
    """This and the next are in the order of `Likelihood.subjects`, and empty unless they were asked for."""
    distance: NDArray[np.float64]


class Likelihood:
    """A model's log-likelihood as a function of its parameters. The data are prepared once and stay on the backend.

    A parameter vector holds plain values in the data's own units, in the order of `names`. A value outside its range
    gives NaN in every result.
    """

    def __init__(self, data: Frame, *, context: core.Context | None = None, **model: Unpack[ModelOptions]) -> None:
        self._native = core.Likelihood(model_of(model), table_of(data), context or core.Context())
        self._frames = frames_like(data)

    @property
    def names(self) -> list[str]:
        return self._native.names

    @property
    def held(self) -> list[float | None]:
        """For each parameter, the value at which the model holds it, if it does."""
        return self._native.held

    @property
    def subjects(self) -> list[str]:
        """In order of first appearance."""
        return self._native.subjects

    def parameters(self, fit: Fit) -> NDArray[np.float64]:
        """The estimates of a fit of the same model, as a parameter vector."""
        return self._native.flatten(fit._native)

    def value(self, parameters: ArrayLike) -> float:
        """The log-likelihood alone, which costs less than `evaluate`."""
        return self._native.value(doubles(parameters))

    def evaluate(self, parameters: ArrayLike, *, subjects: bool = False) -> Evaluation:
        """With the gradient, and if `subjects` is true with each subject's weight and distance."""
        return Evaluation(*self._native.evaluate(doubles(parameters), subjects))

    def set_response(self, values: Any) -> None:
        """Replaces the modelled response: a value for each row, or row by row for each output, on the host or GPU."""
        self._native.set_response((values if on_device(values) else doubles(values)).reshape(-1))

    def fit(self, start: Fit | None = None) -> Fit:
        """As `tailgp.fit`, on the resident data. From the fit of the step before, it takes few passes."""
        result = Fit(self._native.fit(start._native if start else None), self._frames)
        tell(doubts_on(result))
        return result

"""A regressor for scikit-learn's pipelines and model selection."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

import tailgp


class TailGPRegressor(RegressorMixin, BaseEstimator):
    """A Gaussian or heavy-tailed process on the numeric features of X.

    The strings name features by X's columns, or as x0, x1, ... if it has none. `mean` is the right side of a formula.
    `kernel` is a kernel string, or the name of one shape for all features but the subject, with a lengthscale for
    each. `subject` names the feature that tells independent subjects apart. The rest are as for `tailgp.fit`.

    After `fit`, `fit_` is the `tailgp.Fit`. The regressor keeps the training rows, on which it conditions.
    """

    def __init__(
        self,
        kernel: str | None = "matern52",
        *,
        mean: str = "1",
        subject: str | None = None,
        random: str | None = None,
        family: str = "normal",
        nu: float | None = None,
        gamma: float | None = None,
        noise: float | None = None,
        solver: str = "auto",
        neighbours: int | None = None,
        backend: str = "auto",
        threads: int = 0,
    ) -> None:
        self.kernel = kernel
        self.mean = mean
        self.subject = subject
        self.random = random
        self.family = family
        self.nu = nu
        self.gamma = gamma
        self.noise = noise
        self.solver = solver
        self.neighbours = neighbours
        self.backend = backend
        self.threads = threads

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, target = validate_data(self, X, y, y_numeric=True, ensure_min_samples=2)
        given = self._columns(features)
        model: dict[str, Any] = self.get_params()
        if self.kernel and self.kernel.isidentifier():
            model["kernel"] = f"{self.kernel}({', '.join(f'`{name}`' for name in given if name != self.subject)})"
        response = "y"
        while response in given:
            response += "_"
        given[response] = target.astype(np.float64)
        model["mean"] = f"{response} ~ {self.mean}"
        del model["backend"], model["threads"]
        self.fit_ = tailgp.fit(given, context=self._context(), **model)
        self.given_ = given
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> Any:
        """The expected observation for each row, and if asked its standard deviation, noise included."""
        check_is_fitted(self)
        points = self._columns(validate_data(self, X, reset=False))
        result = self.fit_.predict(points, given=self.given_, context=self._context())
        estimate, sd, _, _ = list(result.values())[len(points) :]
        return (estimate, sd) if return_std else estimate

    def _columns(self, features: NDArray[Any]) -> dict[str, NDArray[Any]]:
        names = getattr(self, "feature_names_in_", [f"x{j}" for j in range(self.n_features_in_)])
        return dict(zip(names, np.array(features.T, np.float64, order="C"), strict=True))

    def _context(self) -> tailgp.Context:
        return tailgp.Context(self.backend, threads=self.threads)

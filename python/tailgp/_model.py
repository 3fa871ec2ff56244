"""The keywords that describe a model."""

from typing import Literal, Required, TypedDict

import tailgp._core as core


class ModelOptions(TypedDict, total=False):
    """Subjects are independent, and y | r ~ N(X beta, (K + Z D Z' + noise I + diag(error_sd^2)) / r)."""

    mean: Required[str]
    """The response and X, as an R formula: "log(bili) ~ bs(years, 6) + trt"."""
    subject: str | None
    """The column that names each row's subject. Without it, all rows are one subject."""
    random: str | None
    """Z: "1 + years"."""
    kernel: str | None
    """K: "matern32(years) + se(dose, lengthscale=2)"."""
    family: Literal["normal", "t", "slash", "contaminated"]
    nu: float | None
    """This and the next two are held if they are given, and otherwise estimated."""
    gamma: float | None
    noise: float | None
    error_sd: str | None
    """The column of known measurement errors."""
    random_structure: Literal["full", "diagonal"]
    reml: bool
    solver: Literal["auto", "dense", "state-space", "vecchia"]
    neighbours: int | None
    """For the solver "vecchia"."""


def model_of(options: ModelOptions) -> core.Model:
    model = core.Model()
    for name, value in options.items():
        if name not in ModelOptions.__annotations__:
            raise TypeError(f"There is no keyword {name!r}. A model takes {', '.join(ModelOptions.__annotations__)}.")
        if isinstance(value, str):
            model.set_text(name, value)
        elif value is not None:
            model.set_number(name, float(value))  # type: ignore[arg-type]
    return model

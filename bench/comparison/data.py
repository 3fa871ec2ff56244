"""Seeded data. None of it comes from tailgp."""

from dataclasses import dataclass, replace

import numpy as np

from .task import CORES, Array, Columns

COVARIATES = ("x1", "x2", "x3", "x4", "x5")


@dataclass(frozen=True)
class Size:
    subjects: int
    least: int
    most: int

    def divided(self, divisor: int) -> "Size":
        """With fewer subjects, but still work for each core."""
        return replace(self, subjects=max(self.subjects // divisor, min(self.subjects, CORES)))

    def shrunk(self, divisor: int) -> "Size":
        rows = max(self.most // divisor, 100)
        return Size(1, rows, rows) if self.subjects == 1 else self.divided(divisor)

    def __str__(self) -> str:
        return f"{self.subjects:,} x {self.least:,}" + (f" to {self.most:,}" if self.most > self.least else "")


def rows_by_size(data: Columns) -> list[np.ndarray]:
    """For each size of subject, the numbers of their rows, as subjects x size."""
    sizes = np.bincount(data["id"])
    firsts = np.cumsum(sizes) - sizes
    return [firsts[sizes == size, None] + np.arange(size) for size in np.unique(sizes)]


def first_subjects(data: Columns, count: int) -> Columns:
    end = np.searchsorted(data["id"], count)
    return {name: column[:end] for name, column in data.items()}


def fixed_effects(data: Columns) -> Array:
    return np.column_stack([np.ones(len(data["y"])), *(data[name] for name in COVARIATES)])


def places(data: Columns) -> Array:
    return np.column_stack([data["x1"], data["x2"]])


def as_csv(data: Columns) -> str:
    rows = zip(*(column.tolist() for column in data.values()), strict=True)
    return "".join(",".join(map(str, row)) + "\n" for row in (data, *rows))


def white_noise(size: Size, covariates: tuple[str, ...] = COVARIATES, span: float = 1) -> Columns:
    """For passes, whose time does not depend on the response."""
    random = np.random.default_rng(1)
    ids = np.repeat(np.arange(size.subjects), random.integers(size.least, size.most + 1, size.subjects))
    data: Columns = {"id": ids, "t": span * random.random(len(ids)), "y": random.standard_normal(len(ids))}
    for rows in rows_by_size(data):
        data["t"][rows] = np.sort(data["t"][rows])
    return data | {name: random.random(len(ids)) for name in covariates}


def series(size: Size) -> Columns:
    return white_noise(size, (), span=size.most / 100)


def colour(noise: Array, covariance: Array) -> Array:
    return np.einsum("mij,mj->mi", np.linalg.cholesky(covariance + 0.1 * np.eye(noise.shape[1])), noise)


def cohort(size: Size) -> Columns:
    """From t(4), with a squared-exponential process, a random intercept and slope, and six fixed effects."""
    data = white_noise(size)
    for rows in rows_by_size(data):
        a, b = data["t"][rows][:, :, None], data["t"][rows][:, None, :]
        data["y"][rows] = colour(data["y"][rows], np.exp(-0.5 * ((a - b) / 0.2) ** 2) + 0.3 + 0.2 * a * b)
    precision = np.random.default_rng(2).gamma(2, 1 / 2, size.subjects)
    data["y"] = data["y"] / np.sqrt(precision[data["id"]]) + fixed_effects(data).sum(1)
    return data


def light_curves(size: Size) -> Columns:
    """Matern 3/2, each with an amplitude and a lengthscale of its own."""
    data, random = white_noise(size, ()), np.random.default_rng(2)
    for rows in rows_by_size(data):
        amplitude, lengthscale = random.lognormal([[0], [-2]], 0.4, (2, len(rows)))
        scaled = np.sqrt(3) * data["t"][rows] / lengthscale[:, None]
        r = np.abs(scaled[:, :, None] - scaled[:, None, :])
        data["y"][rows] = amplitude[:, None] * colour(data["y"][rows], (1 + r) * np.exp(-r))
    return data


def field(size: Size, seed: int = 2) -> Columns:
    """Noisy points of one Matern 3/2 field on the unit square. The seed chooses the points, and not the field."""
    nodes, lengthscale = 1024, 0.05
    # Drawn by its spectrum on a torus of twice the width, so that opposite edges are independent.
    frequency = 2 * np.pi * np.fft.fftfreq(2 * nodes, 1 / nodes)
    density = (3 / lengthscale**2 + frequency[:, None] ** 2 + frequency**2) ** -2.5
    noise = np.random.default_rng(1).standard_normal(density.shape)
    values = np.fft.ifft2(np.fft.fft2(noise) * np.sqrt(density / density.mean())).real

    random = np.random.default_rng(seed)
    i, j = np.divmod(random.choice(nodes**2, size.most, replace=False), nodes)
    y = values[i, j] + np.sqrt(0.1) * random.standard_normal(size.most)
    return {"id": np.zeros(size.most, dtype=np.int64), "x1": i / nodes, "x2": j / nodes, "y": y}


def held_out_score(y: Array, estimate: Array, sd: Array) -> list[float]:
    """The root mean squared error, and the coverage of 95% intervals."""
    return [float(np.sqrt(np.mean((y - estimate) ** 2))), float(np.mean(np.abs(y - estimate) < 1.96 * sd))]

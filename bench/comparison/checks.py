"""Each check sets a peer's numbers beside tailgp's for the same model and rows: is all well, and what was found?"""

from collections.abc import Callable

import numpy as np

from .task import Array

Check = Callable[[Array, Array], tuple[bool, str]]

LOGLIK_TOLERANCE = 1e-3  # far below any difference that matters to inference


def same_pass(ours: Array, theirs: Array) -> tuple[bool, str]:
    """The log-likelihood, then its gradient."""
    difference = np.max(np.abs(theirs / ours - 1))
    return bool(difference < 1e-6), f"differ by {difference:.0e}"


def same_optimum(ours: Array, theirs: Array) -> tuple[bool, str]:
    """The log-likelihood. A peer may stop a little short, but ours may not."""
    gain = theirs[0] - ours[0]
    return bool(-1e-4 * abs(ours[0]) < gain < LOGLIK_TOLERANCE), f"log-likelihood {gain:+.3f}"


def optima_no_worse(ours: Array, theirs: Array) -> tuple[bool, str]:
    """A log-likelihood for each curve."""
    share = np.mean(ours >= theirs - LOGLIK_TOLERANCE)
    better = np.mean(ours > theirs + LOGLIK_TOLERANCE)
    return bool(share >= 0.99), f"ours no worse on {share:.1%} of {len(ours)}, better on {better:.1%}"


def predicts_as_well(ours: Array, theirs: Array) -> tuple[bool, str]:
    """The error and the coverage on held-out points."""
    good = ours[0] < 1.01 * theirs[0] and abs(ours[1] - 0.95) < abs(theirs[1] - 0.95) + 0.01
    return bool(good), f"error {theirs[0]:.4f} (ours {ours[0]:.4f}), coverage {theirs[1]:.1%} (ours {ours[1]:.1%})"

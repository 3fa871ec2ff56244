import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.utils.estimator_checks import parametrize_with_checks

from tailgp.sklearn import TailGPRegressor


@parametrize_with_checks([TailGPRegressor()])
def test_scikit_learns_checks_pass(estimator, check):
    check(estimator)


def test_it_agrees_with_scikit_learns_own_process():
    random = np.random.default_rng(1)
    x, new = random.random((60, 2)), random.random((5, 2))
    y = np.sin(5 * x[:, 0]) * np.cos(3 * x[:, 1]) + 0.1 * random.normal(size=60)
    theirs = GaussianProcessRegressor(ConstantKernel() * Matern([1, 1], nu=2.5) + WhiteKernel(0.1)).fit(x, y)
    ours = TailGPRegressor(mean="0").fit(x, y)
    assert ours.fit_.loglik == pytest.approx(theirs.log_marginal_likelihood_value_, abs=1e-5)
    np.testing.assert_allclose(ours.predict(new, return_std=True), theirs.predict(new, return_std=True), atol=1e-3)


def test_a_feature_can_name_the_subjects(visits):
    x = visits[["id", "years"]]
    regressor = TailGPRegressor("matern32", mean="years", subject="id", family="t").fit(x, visits.log_bili)
    assert regressor.fit_.to_dict()["subjects"] == 312
    assert regressor.score(x, visits.log_bili) > 0.9

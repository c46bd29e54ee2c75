import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from guildgraph.analytics.forecast.models import Examples, fit_logistic


@pytest.mark.parametrize("strength", [0.5, 50])
@pytest.mark.parametrize("variance", [0.01, 4])
@pytest.mark.parametrize("start", [0, 5])
def test_the_fit_is_scikit_learn_s_from_any_start(strength, variance, start):
    random = np.random.default_rng(0)
    values, weight = random.normal(size=(2_000, 6)), random.uniform(0.2, 3, 2_000)
    happened = random.random(2_000) < expit(strength * (values[:, 0] - values[:, 1] - 2))
    plain = LogisticRegression(C=variance, solver="newton-cholesky", tol=1e-10)
    plain.fit(values, happened, sample_weight=weight)
    examples = Examples(values, happened, weight)
    slopes, intercept = fit_logistic(values, examples, variance, np.full(6, float(start)))
    expected = [*plain.coef_[0], *plain.intercept_]
    np.testing.assert_allclose([*slopes, intercept], expected, rtol=0.005, atol=0.002)

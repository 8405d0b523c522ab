import numpy as np
import pytest

from sdsum_core.ranking.min_risk.network import Network


@pytest.mark.parametrize(("inputs", "hidden", "items"), [(1, 1, 0), (5, 3, 1), (32, 32, 500)])
def test_the_compiled_network_equals_matrix_products_wherever_an_item_lies(inputs, hidden, items):
    random = np.random.default_rng(0)
    network = Network.random(inputs, hidden, 3, random)
    given = random.normal(size=(inputs, items)).astype(np.float32)
    active = np.maximum(given.T @ network.hidden[:-1] + network.hidden[-1], 0)
    np.testing.assert_allclose(network(given).T, active @ network.output[:-1] + network.output[-1], atol=1e-5)
    np.testing.assert_array_equal(network(given[:, 7:].copy()), network(given)[:, 7:])

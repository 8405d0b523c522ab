import pytest

from tests.product.pipeline.conftest import archive, without_beam

__all__ = ["archive", "without_beam"]


@pytest.fixture(autouse=True)
def plain_steps(without_beam):
    """These tests are of the steps. Those in `pipeline/` show that each driver gives the same."""

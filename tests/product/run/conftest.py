import pytest


@pytest.fixture(autouse=True)
def plain_steps(without_beam):
    """These tests are of the steps. Those in `pipeline/` show that each driver gives the same."""

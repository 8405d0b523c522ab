import pytest

from sdsum_core.training.options import TrainingOptions
from sdsum_core.training.trainer import train
from tests.helpers.newsroom import archive


@pytest.fixture(scope="session")
def model():
    """It has seen `archive(12)`."""
    trained = train([archive(12)], TrainingOptions(("dbow",), ("mrle",), dimensions=8), None).model
    return trained.with_default("mrle", "tfidf")

import pytest

from tests.product.pipeline.archives import Archive


@pytest.fixture
def archive(tmp_path):
    return Archive(tmp_path / "新闻 [archive]")

import pytest


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """Search indexes go here, not into the developer's home."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

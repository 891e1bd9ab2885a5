import pytest

from privacy import scrub


@pytest.fixture
def no_scrub(monkeypatch):
    """For tests of what leaves the tables. test_scrub.py looks at the files."""
    monkeypatch.setattr(scrub, "run", lambda patience: [])
    monkeypatch.setattr("privacy.requests.receipt.found_in_data_folder", lambda passages: set())

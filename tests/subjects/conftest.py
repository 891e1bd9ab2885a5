import pytest

from tests.subjects.family import FAMILY, know


@pytest.fixture
def family(ada):
    know(ada, *FAMILY)
    return ada

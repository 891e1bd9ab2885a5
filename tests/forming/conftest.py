import pytest

from tests.forming.talk import StagedModel


@pytest.fixture
def staged(model):
    """Makes the scripted model answer by stage."""
    staged = StagedModel()
    model.answer = lambda request: "".join(staged.stream(request))
    return staged

from tests.forming.conftest import staged, trusting  # noqa: F401

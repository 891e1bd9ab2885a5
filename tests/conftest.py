"""One cast throughout: Ada is an admin, Ben is her teammate, and Cyd belongs to another workspace."""

import atexit
import gc
import os
import shutil
import sys
import tempfile

import django
import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

# Set before Django reads its settings, and inherited by every server that a test starts.
for name in [name for name in os.environ if name.startswith("NATMEM_")]:
    if name not in ("NATMEM_CACHE_DIR", "NATMEM_CONDA_CHANNEL", "NATMEM_THREADS", "NATMEM_TEST_CHROMIUM"):
        del os.environ[name]
# The tests start natmem many times, and each start would compile it again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
_folder = tempfile.mkdtemp(prefix="natmem-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ.update(
    NATMEM_DATA_DIR=f"{_folder}/data",
    NATMEM_CHAT_MODEL="smollm2-135m",
    NATMEM_TRUST_CHAT_MODEL="1",
    DJANGO_SETTINGS_MODULE="natmem_site.settings",
    # Playwright runs an event loop in the tests' thread.
    DJANGO_ALLOW_ASYNC_UNSAFE="1",
)
django.setup()

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")

pytest.register_assert_rewrite("tests.support")
pytest_plugins = ["tests.support.fixtures", "tests.support.restores"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The tests of one server stay together. They and the other slow ones go first, so that workers end together."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group("live" if "_shared_server" in item.fixturenames else item.path.stem))
    items.sort(key=lambda item: ("_shared_server" not in item.fixturenames, item.path.parent.name != "site"))
    # What has been loaded by now stays, so no collection of garbage need look at it again.
    gc.freeze()
    gc.set_threshold(20_000)

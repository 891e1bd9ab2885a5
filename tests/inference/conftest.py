import threading
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from inference import catalogue
from inference.cores import Cores
from inference.files import ModelFiles
from inference.local.chat import LocalChat
from inference.local.context import Context
from inference.local.random_qwen import write_random_qwen
from inference.local.sampler import Sampler
from inference.local.shapes import Shape
from inference.local.weights import Weights
from inference.models import Models, ModelSettings
from operations.folders import cache_dir
from tests.inference.servers import FileServer, ModelServer

TINY = Shape(
    width=64,
    feed_forward=128,
    blocks=4,
    heads=2,
    kv_heads=1,
    value_heads=4,
    key_heads=2,
    head_size=32,
    state_size=16,
    rope_sections=(3, 3, 2, 0),
    vocabulary=288,
    is_tied=False,
)
TEMPLATE = Path(__file__).with_name("qwen_template.jinja").read_text()


@pytest.fixture(scope="session")
def model_files():
    """The real models, in the folder where natmem itself keeps them."""
    settings = ModelSettings.from_environment(cache_dir())
    return ModelFiles(settings.models_dir, settings.hf_endpoint, print)


@pytest.fixture(scope="session")
def starter_weights(model_files):
    return Weights(model_files.obtain(catalogue.STARTER, lambda done, total: None))


@pytest.fixture(scope="session")
def write_qwen(tmp_path_factory):
    return lambda template=TEMPLATE: write_random_qwen(tmp_path_factory.mktemp("qwen") / "tiny.gguf", TINY, template)


@pytest.fixture(scope="session")
def qwen_path(write_qwen):
    return write_qwen()


@pytest.fixture(scope="session")
def qwen_weights(qwen_path):
    return Weights(qwen_path)


@pytest.fixture
def make_chat(tmp_path):
    engines = []

    def make(weights, **settings):
        settings = ModelSettings(tmp_path, **settings)
        engines.append(LocalChat("test", weights, catalogue.QWEN_SAMPLING, Cores(1), settings))
        return engines[-1]

    yield make
    for engine in engines:
        engine.close()


@pytest.fixture
def qwen(make_chat, qwen_weights):
    return make_chat(qwen_weights)


@pytest.fixture
def starter(make_chat, starter_weights):
    return make_chat(starter_weights)


@pytest.fixture(params=["qwen", "starter"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def printed():
    return []


@pytest.fixture
def make_models(tmp_path, printed, file_server, monkeypatch):
    monkeypatch.setattr("inference.local.fit.weights_a_second", lambda: 1e11)
    made = []

    def make(**settings):
        settings = {
            "cache_dir": tmp_path,
            "hf_endpoint": file_server.url,
            "threads": 1,
            "rerank_model": "none",
        } | settings
        made.append(Models(ModelSettings(**settings), printed.append))
        return made[-1]

    yield make
    for models in made:
        models.close()


@pytest.fixture
def file_server(monkeypatch):
    monkeypatch.setattr("inference.downloads.FIRST_PAUSES", (0, 0))
    monkeypatch.setattr("inference.downloads.LATER_PAUSES", (0, 0))
    with FileServer() as server:
        yield server


@pytest.fixture
def model_server(monkeypatch):
    monkeypatch.setattr("inference.models.WATCH_SECONDS", 0.02)
    with ModelServer() as server:
        yield server


@dataclass
class Spy:
    """Watches the real model work, and can hold it just before a batch, so that races can be staged exactly."""

    # The position and length of each batch that was read to its end.
    batches: list = field(default_factory=list)
    logits: list = field(default_factory=list)
    holds_at: int | None = None
    holding: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)

    def hold(self, position=0):
        self.holding.clear()
        self.released.clear()
        self.holds_at = position

    def wait_until_held(self):
        assert self.holding.wait(30)

    def release(self):
        self.released.set()


@pytest.fixture
def spy(monkeypatch):
    spy, read, pick = Spy(), Context.read, Sampler.pick

    def watched_read(context, tokens, position, threads):
        if spy.holds_at is not None and position >= spy.holds_at:
            spy.holds_at = None
            spy.holding.set()
            assert spy.released.wait(30)
        read(context, tokens, position, threads)
        spy.batches.append((position, len(tokens)))

    def watched_pick(sampler, logits):
        spy.logits.append(logits.copy())
        return pick(sampler, logits)

    monkeypatch.setattr(Context, "read", watched_read)
    monkeypatch.setattr(Sampler, "pick", watched_pick)
    yield spy
    spy.release()

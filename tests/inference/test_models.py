"""Getting, loading and falling back, against a local hub that serves tiny models under the catalogue's names."""

import gc
import hashlib
import subprocess
import sys
import weakref
from dataclasses import replace
from pathlib import Path

import pytest

from inference import catalogue, machine
from inference.engines import ModelUnavailable
from inference.local.fit import Fit
from inference.models import Choices, ModelSettings, Plan
from tests.inference.calls import answer, ask, until

QWEN = "qwen3.5-4b"


@pytest.fixture
def content(qwen_path):
    return qwen_path.read_bytes()


@pytest.fixture(autouse=True)
def hub(monkeypatch, file_server, content):
    """Returns each model's path on the hub."""
    paths = {}
    for name, model in catalogue.CHAT_MODELS.items():
        file = catalogue.File(model.gguf.name, len(content), hashlib.sha256(content).hexdigest())
        monkeypatch.setitem(catalogue.CHAT_MODELS, name, replace(model, gguf=file, sources=()))
        paths[name] = model.url(file, "")
        file_server.files[paths[name]] = content
    monkeypatch.setattr(catalogue, "STARTER", catalogue.CHAT_MODELS["smollm2-135m"])
    monkeypatch.setattr(catalogue, "SMOL", catalogue.CHAT_MODELS["smollm2-1.7b"])
    return paths


@pytest.fixture
def qwen_file(tmp_path):
    (tmp_path / "models").mkdir()
    return tmp_path / "models" / "Qwen3.5-4B-Q4_K_M.gguf"


def test_a_model_comes_from_the_mirror_at_its_pinned_revision(make_models, file_server):
    chat = make_models(chat_model=QWEN).chat(wait=True)
    assert (chat.name, chat.is_starter) == (QWEN, False) and answer(chat, ask("Hi"))
    path = "/unsloth/Qwen3.5-4B-GGUF/resolve/e87f176479d0855a907a41277aca2f8ee7a09523/Qwen3.5-4B-Q4_K_M.gguf"
    assert file_server.requests == [(path, None)]


def test_a_download_shows_progress_and_blocks_nobody(make_models, file_server, printed):
    file_server.flowing.clear()
    models = make_models(chat_model=QWEN)
    with pytest.raises(ModelUnavailable):
        models.chat()
    until(lambda: [progress.percent for progress in models.status().progress] in ([49], [50]))
    with pytest.raises(ModelUnavailable, match=r"Downloading qwen3\.5-4b: \d+%"):
        models.chat()
    assert not models.status().ready and printed[0].startswith("Downloading qwen3.5-4b")
    file_server.flowing.set()
    models.chat(wait=True)
    assert models.status().progress == []


def test_a_later_start_needs_no_network(make_models, file_server):
    make_models(chat_model=QWEN).chat(wait=True)
    file_server.stop()
    assert make_models(chat_model=QWEN).chat(wait=True).name == QWEN


def test_a_qwen_that_was_copied_in_is_used_without_being_named(make_models, file_server, qwen_file, content):
    qwen_file.write_bytes(content)
    assert make_models().chat(wait=True).name == QWEN
    assert file_server.requests == []


@pytest.mark.parametrize("damage", [lambda data: data[:5000], lambda data: data[:-9] + b"corrupted"])
def test_a_damaged_file_is_fetched_again(make_models, qwen_file, content, printed, damage):
    first = make_models(chat_model=QWEN)
    first.chat(wait=True)
    first.close()
    qwen_file.unlink()
    qwen_file.write_bytes(damage(content))
    assert make_models(chat_model=QWEN).chat(wait=True).name == QWEN
    assert qwen_file.read_bytes() == content and any("damaged" in line for line in printed)


def test_without_qwen_the_starter_serves_and_the_cause_and_remedy_are_given(make_models, file_server, tmp_path):
    file_server.statuses = [403]
    models = make_models(chat_model=QWEN)
    assert models.chat(wait=True).is_starter and models.status().on_starter
    [problem] = models.status().problems
    assert "Qwen3.5-4B-Q4_K_M.gguf" in problem.cause and "403" in problem.cause
    assert "HF_ENDPOINT" in problem.remedy and str(tmp_path / "models") in problem.remedy


@pytest.mark.parametrize(("memory", "name"), [(8e9, "smollm2-1.7b"), (4e9, "smollm2-135m")])
def test_where_no_qwen_can_be_had_the_best_other_that_fits_is_fetched(
    make_models, file_server, printed, monkeypatch, memory, name
):
    monkeypatch.setattr(machine, "memory_bytes", lambda: int(memory))
    monkeypatch.setattr(Fit, "reading_speed", lambda self, weights: 50)
    file_server.statuses = [403]
    models = make_models()
    models.chat(wait=True)
    until(lambda: any("It will try again" in line for line in printed))
    assert models.status().chat_name == name


def test_the_next_start_tries_qwen_again_while_the_starter_serves(make_models, file_server):
    file_server.statuses = [403]
    make_models(chat_model=QWEN).chat(wait=True)
    file_server.flowing.clear()
    models = make_models(chat_model=QWEN)
    stand_in = models.chat(wait=True)
    assert stand_in.is_starter and answer(stand_in, ask("Hi"))
    weights = weakref.ref(stand_in._weights)
    del stand_in
    file_server.flowing.set()
    until(lambda: models.status().chat_name == QWEN)
    assert not models.status().on_starter and models.status().problems == []
    until(lambda: gc.collect() >= 0 and weights() is None)


def test_with_no_model_at_all_natmem_says_why_and_keeps_trying(make_models, file_server, monkeypatch):
    monkeypatch.setattr("inference.models.RETRY_SECONDS", 0.05)
    files, file_server.files = file_server.files, {}
    models = make_models(chat_model=QWEN)
    with pytest.raises(ModelUnavailable, match="404"):
        models.chat(wait=True)
    file_server.files = files
    until(lambda: models._chat.engine)
    assert answer(models.chat(), ask("Hi"))


def test_a_gguf_is_used_by_its_path(make_models, qwen_path, file_server):
    assert make_models(chat_model=str(qwen_path)).chat(wait=True).name == "tiny"
    assert file_server.requests == []


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("qwen9", "neither a model"),
        ("{}/gone.gguf", "neither a model"),
        ("{}/notes.gguf", "could not load"),
        ("x" * 5000, "neither a model"),
    ],
    ids=["unknown", "missing", "junk", "endless"],
)
def test_a_bad_model_setting_is_explained(make_models, tmp_path, name, cause):
    (tmp_path / "notes.gguf").write_text("Not a model at all.")
    models = make_models(chat_model=name.format(tmp_path))
    assert models.chat(wait=True).is_starter
    assert cause in models.status().problems[0].cause


def test_a_model_without_a_template_is_refused_for_chat(make_models, write_qwen):
    models = make_models(chat_model=str(write_qwen(template="")))
    models.chat(wait=True)
    assert "not a chat model" in models.status().problems[0].cause


def test_a_chat_model_is_refused_as_the_embedder(make_models, qwen_path):
    with pytest.raises(ModelUnavailable, match="not an embedding model"):
        make_models(embed_model=str(qwen_path)).embedder(wait=True)


def test_nothing_is_loaded_until_it_is_asked_for(make_models, model_server, file_server):
    models = make_models(chat_model=QWEN, embed_url=model_server.url)
    models.embedder(wait=True)
    models.drop_states()
    assert file_server.requests == [] and not models.status().ready
    models.start()
    until(lambda: models.status().ready)


def test_importing_the_facade_loads_no_heavy_library():
    code = "import sys, inference.models; sys.exit(bool({'llama_cpp', 'gguf', 'httpx'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[2], check=False).returncode == 0


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("NATMEM_THREADS", "many"),
        ("NATMEM_THREADS", "0"),
        ("NATMEM_CHAT_URL", "host:8080/v1"),
        ("NATMEM_CHAT_URL", "http://[oops/v1"),
        ("NATMEM_CHAT_API_KEY", "钥匙"),
    ],
)
def test_a_bad_variable_is_named(monkeypatch, tmp_path, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(ValueError, match=variable):
        ModelSettings.from_environment(tmp_path)


def test_an_admin_switches_models_while_the_old_one_serves(make_models, file_server):
    models = make_models()
    assert models.chat(wait=True).name == "qwen3.5-2b"
    file_server.flowing.clear()
    models.choose(Choices(chat_model=QWEN))
    until(lambda: models.status().progress)
    assert models.chat().name == "qwen3.5-2b" and answer(models.chat(), ask("Hi"))
    file_server.flowing.set()
    until(lambda: models.chat().name == QWEN)
    listed = {model.name: (model.is_present, model.is_in_use) for model in models.catalogue()}
    assert [listed[f"qwen3.5-{size}"] for size in ("4b", "2b", "0.8b")] == [(True, True), (True, False), (False, False)]


def test_a_switch_that_fails_keeps_the_old_model_and_can_be_retried(make_models, file_server):
    models = make_models()
    models.chat(wait=True)
    file_server.statuses = [403]
    models.choose(Choices(chat_model=QWEN))
    until(lambda: models.status().problems)
    assert models.chat().name == "qwen3.5-2b"
    models.choose(Choices(chat_model=QWEN))
    until(lambda: models.chat().name == QWEN)
    assert models.status().problems == []


def test_choices_outlast_a_restart_but_variables_come_first(make_models, tmp_path):
    file = tmp_path / "models.json"
    make_models(choices_file=file).choose(Choices("qwen3.5-0.8b", evidence_tokens=500, forming="direct"))
    models = make_models(choices_file=file, forming="rules")
    assert models.chat(wait=True).name == "qwen3.5-0.8b"
    assert models.plan() == Plan(500, "rules") and models.settings.fixed == {"forming": "NATMEM_FORMING"}


def test_a_slow_machine_gets_a_leaner_plan(make_models, monkeypatch, qwen_weights):
    models = make_models(chat_model=QWEN)
    monkeypatch.setattr("inference.local.fit.weights_a_second", lambda: 25 * qwen_weights.block_weights)
    models.chat(wait=True)
    assert models.plan() == Plan(300, "direct")


@pytest.mark.parametrize("choice", [{"chat_model": "my.gguf"}, {"forming": "all"}, {"evidence_tokens": -1}])
def test_only_what_is_on_offer_can_be_chosen(choice):
    with pytest.raises(ValueError, match="must be"):
        Choices(**choice)

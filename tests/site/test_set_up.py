import subprocess
import sys

import pytest

from scripts import environment


def test_the_trial_runs_a_token_through_llama_cpp():
    subprocess.run([sys.executable, "-m", "inference.local.trial"], check=True)


@pytest.mark.parametrize(
    ("runs", "installs"), [([True], ["--only-binary"]), ([False, True], ["--only-binary", "--no-binary"])]
)
def test_llama_cpp_is_compiled_only_if_the_prebuilt_one_dies(runs, installs, monkeypatch, tmp_path):
    commands = []
    monkeypatch.delenv("CMAKE_ARGS", raising=False)
    monkeypatch.setattr(environment, "VENV", tmp_path)
    monkeypatch.setattr(environment, "reachable", lambda url: True)
    monkeypatch.setattr(environment, "computes", iter(runs).__next__)
    monkeypatch.setattr(environment, "run", lambda *command, **variables: commands.extend(command) or True)
    environment.install_llama("uv")
    assert [each for each in commands if each.endswith("-binary")] == installs

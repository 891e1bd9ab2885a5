import shutil
import subprocess
import sys
import sysconfig
import venv
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
from django.conf import settings

from tests.support.server import Server, eventually


def test_a_wheel_runs_outside_the_checkout_and_spools_nothing_outside_the_data_folder(ada, tmp_path):
    uv = shutil.which("uv", path=Path(sys.executable).parent) or shutil.which("uv")
    subprocess.run([uv, "build", "-q", "--wheel", "-o", tmp_path, settings.ASSETS_DIR], check=True)
    venv.create(tmp_path / "venv", symlinks=True)
    python, [wheel] = tmp_path / "venv/bin/python", tmp_path.glob("*.whl")
    subprocess.run([uv, "pip", "install", "-q", "--no-deps", "--python", python, wheel], check=True)
    # Lends it these dependencies, and not the checkout: a .pth file in a folder added this way is not read.
    [packages] = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    server = Server(command=[tmp_path / "venv/bin/natmem"], cwd=tmp_path, PYTHONPATH="")
    with server, httpx.Client(base_url=server.url, trust_env=False, timeout=60) as client:
        assert "登录" in client.get("/sign-in/", headers={"Accept-Language": "zh-Hans"}).text
        assert client.get("/static/css/base.css").is_success

        def slow_body():
            yield bytes(4_000_000)
            eventually(lambda: spooled(server))
            assert all(path.startswith(str(settings.DATA_DIR)) for path in spooled(server))
            yield bytes(4_000_000)

        if sys.platform == "linux":
            headers = {"Content-Length": "8000000", "Authorization": f"Bearer {ada.token}"}
            client.post("/api/v1/memories", content=slow_body(), headers=headers)


def spooled(server):
    """Files that are open and have no name."""
    targets = []
    for process in psutil.Process(server.process.pid).children():
        for link in Path(f"/proc/{process.pid}/fd").iterdir():
            with suppress(FileNotFoundError):
                targets.append(str(link.readlink()))
    return [target for target in targets if target.endswith("(deleted)") and not target.startswith(("/memfd", "/dev"))]

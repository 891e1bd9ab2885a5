"""The servers of a team deployment, for real: PostgreSQL, Redis and llama-server, from conda-forge, on loopback."""

import asyncio
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import psycopg
import rattler
import redis
from filelock import FileLock

from inference import catalogue
from inference.files import ModelFiles
from inference.settings import HUGGING_FACE
from operations import folders
from operations.postgres import account, install, releases
from operations.postgres.cluster import ENVIRONMENT
from tests.support.server import NATMEM, Server, eventually, free_port, plain_http

SECRET = "s3cret-word"


def program(name, package):
    prefix = folders.cache_dir() / f"tests-{name}"
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{prefix}.lock"):
        if not (prefix / "installed").exists():
            shutil.rmtree(prefix, ignore_errors=True)
            asyncio.run(_install(package, prefix))
            (prefix / "installed").touch()
    return prefix / "bin" / name


def llama_server_program():
    return program("llama-server", "llama.cpp * cpu*" if os.uname().sysname == "Linux" else "llama.cpp")


async def _install(package, prefix):
    with tempfile.TemporaryDirectory(dir=prefix.parent) as scratch:
        records = await rattler.solve(
            [os.environ.get("NATMEM_CONDA_CHANNEL") or releases.CHANNEL],
            [package],
            gateway=rattler.Gateway(cache_dir=Path(scratch, "index")),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=Path(scratch, "packages"), show_progress=False)


class Service:
    """A program that can be killed and started again."""

    def __init__(self, command, is_up, **options):
        self.command, self.is_up, self.options = list(map(str, command)), is_up, options

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()

    def start(self):
        self.process = subprocess.Popen(
            self.command, stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT, **self.options
        )
        eventually(self._answers, seconds=120)

    def stop(self):
        # PostgreSQL takes this signal, and not SIGTERM, to mean that it should not wait for its clients.
        self.process.send_signal(2)
        self.process.wait(60)

    def _answers(self):
        assert self.process.poll() is None, f"{self.command[0]} ended"
        with suppress(psycopg.OperationalError, redis.ConnectionError, httpx.TransportError):
            return self.is_up()
        return False


class Postgres(Service):
    def __init__(self, folder):
        programs, self.port = install.programs(), free_port()
        account.hand_over(folder)
        options = {"cwd": folder, "env": ENVIRONMENT, **account.process_options()}
        inside = account.from_inside(folder)
        create = [programs / "initdb", "-D", inside, "-U", "postgres", "-E", "UTF8", "--locale=C", "--no-sync"]
        subprocess.run(create, check=True, capture_output=True, **options)
        (folder / "pg_hba.conf").write_text(
            "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256"
        )
        command = [programs / "postgres", "-D", inside, "-p", self.port, "-h", "127.0.0.1", "-k", "", "-F"]
        super().__init__(command, lambda: self.run("postgres", "SELECT 1"), **options)

    def url(self, role, database, password=SECRET):
        return f"postgresql://{role}:{password}@127.0.0.1:{self.port}/{database}"

    def run(self, database, *statements):
        """As the superuser. Returns the last statement's rows."""
        with psycopg.connect(self.url("postgres", database), autocommit=True) as connection:
            for statement in statements:
                cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def new_database(self, name, *, two_roles=False):
        """Set up as docs/deployment.md says. Returns natmem's variables for it."""
        owner, app = f"{name}_owner", f"{name}_app" if two_roles else f"{name}_owner"
        roles = [f"CREATE ROLE {role} LOGIN PASSWORD '{SECRET}'" for role in {owner, app}]
        self.run("postgres", *roles, f"CREATE DATABASE {name} OWNER {owner}")
        self.run(name, "CREATE EXTENSION vector")
        variables = {"NATMEM_DATABASE_URL": self.url(app, name)}
        return variables | ({"NATMEM_DATABASE_OWNER_URL": self.url(owner, name)} if two_roles else {})


class Redis(Service):
    def __init__(self):
        port = free_port()
        self.url = f"redis://:{SECRET}@127.0.0.1:{port}/0"
        self.client = redis.Redis.from_url(self.url)
        options = ["--bind", "127.0.0.1", "--port", port, "--save", "", "--requirepass", SECRET]
        super().__init__([program("redis-server", "redis-server"), *options], self.client.ping)


class LlamaServer(Service):
    def __init__(self, model, *options):
        files = ModelFiles(folders.cache_dir() / "models", os.environ.get("HF_ENDPOINT") or HUGGING_FACE, print)
        port, path = free_port(), files.obtain(model, lambda done, total: None)
        self.url = f"http://127.0.0.1:{port}/v1"
        command = [llama_server_program(), "-m", path, "--alias", model.name, "--port", port, "-t", 1, *options]
        super().__init__(command, lambda: plain_http.get(f"http://127.0.0.1:{port}/health").is_success)


class Natmem(Server):
    """`natmem serve`, `web` or `worker`, started without waiting for it."""

    def __init__(self, role, **variables):
        super().__init__(**variables)
        self.command = [*NATMEM, role, *([] if role == "worker" else ["--port", str(self.port)])]

    def __enter__(self):
        self.launch()
        return self

    def launch(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command, env=self.environment, stdout=log, stderr=log)

    @property
    def child(self):
        """The process that does the work."""

        def found():
            for each in psutil.Process(self.process.pid).children():
                with suppress(psutil.Error):
                    if "natmem_site.process" in each.cmdline():
                        return each
            return None

        return eventually(found, seconds=120)


@contextmanager
def model_servers():
    """Both models, outside natmem. Yields its variables for them."""
    with (
        LlamaServer(catalogue.STARTER, "-c", 4096, "-np", 1) as chat,
        LlamaServer(catalogue.MINILM, "--embeddings") as embedder,
    ):
        yield {
            "NATMEM_CHAT_URL": chat.url,
            "NATMEM_CHAT_MODEL": catalogue.STARTER.name,
            "NATMEM_EMBED_URL": embedder.url,
            "NATMEM_EMBED_MODEL": catalogue.MINILM.name,
        }

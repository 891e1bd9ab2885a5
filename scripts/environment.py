"""Bring .venv/ up to date with uv.lock. Uses the standard library alone, since it runs before anything is installed."""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tomllib
import urllib.request
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
LLAMA = "llama-cpp-python"
LLAMA_WHEELS = "https://abetlen.github.io/llama-cpp-python/whl"


def main() -> None:
    wanted = hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in ("uv.lock", "pyproject.toml"))).hexdigest()
    with_tests = "--tests" in sys.argv
    stamp = VENV / ("ready-tests" if with_tests else "ready")
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted + str(ROOT):
        return
    print("Setting up .venv/ ...", flush=True)
    uv = find_uv()
    sync = [uv, "sync", "--frozen", "--inexact", "--python", str(PYTHON), "--no-install-package", LLAMA]
    if not run(*sync, *([] if with_tests else ["--no-dev"]), UV_PROJECT_ENVIRONMENT=str(VENV)):
        sys.exit("The dependencies could not be installed; the cause is above. UV_DEFAULT_INDEX names a mirror.")
    install_llama(uv)
    stamp.write_text(wanted + str(ROOT))


def run(*command: str, **variables: str) -> bool:
    return (
        subprocess.run(
            command, cwd=ROOT, env=os.environ | {"UV_COMPILE_BYTECODE": "1"} | variables, check=False
        ).returncode
        == 0
    )


def find_uv() -> str:
    if not PYTHON.exists():
        venv.create(VENV, symlinks=True, clear=True)
    if found := shutil.which("uv", path=f"{VENV / 'bin'}{os.pathsep}{os.environ.get('PATH', '')}"):
        return found
    # Debian's Python has no ensurepip without python3-venv, but may have a pip of its own.
    if run(str(PYTHON), "-m", "ensurepip", "--default-pip"):
        installed = run(str(PYTHON), "-m", "pip", "install", "--quiet", "uv")
    else:
        installed = run(sys.executable, "-m", "pip", "--python", str(PYTHON), "install", "--quiet", "uv")
    if not installed:
        sys.exit("uv could not be installed. Install it (https://docs.astral.sh/uv/), or python3-venv, and try again.")
    return str(VENV / "bin" / "uv")


def install_llama(uv: str) -> None:
    packages = tomllib.loads((ROOT / "uv.lock").read_text())["package"]
    version = next(package["version"] for package in packages if package["name"] == LLAMA)
    is_installed = any(VENV.glob(f"lib/*/site-packages/llama_cpp_python-{version}.dist-info"))
    if is_installed and computes():
        return
    install = [uv, "pip", "install", "--python", str(PYTHON), "--no-deps", f"{LLAMA}=={version}"]
    index = prebuilt_index()
    # Someone who sets CMAKE_ARGS wants a build of their own, most often for a GPU.
    wants_prebuilt = not is_installed and "CMAKE_ARGS" not in os.environ and reachable(f"{index}/{LLAMA}/")
    if wants_prebuilt and run(*install, "--only-binary", ":all:", "--index", index):
        if computes():
            return
        is_installed = True
    if is_installed:
        print("This build of llama.cpp does not run on this machine. A prebuilt one needs a processor with AVX2.")
    require_compilers()
    print("Compiling llama.cpp, once. This takes 3 to 7 minutes on two cores.", flush=True)
    trim = f"-DLLAVA_BUILD=OFF -DCMAKE_PROJECT_llama.cpp_INCLUDE={ROOT / 'scripts' / 'trim-llama.cmake'}"
    own = os.environ.get("CMAKE_ARGS", "")
    # uv's cache is not keyed by CMAKE_ARGS or by the processor, and would hand back the last build.
    options = ["--reinstall", "--no-binary", LLAMA, *(["--no-cache"] if own or is_installed else [])]
    trimmed = {"SKBUILD_CMAKE_ARGS": trim.replace(" -D", ";-D"), "CMAKE_BUILD_PARALLEL_LEVEL": str(os.cpu_count() or 1)}
    if not run(*install, *options, **trimmed):
        sys.exit("llama.cpp could not be compiled; the cause is above.")
    if not computes():
        plain = " ".join(f"-DGGML_{each}=OFF" for each in ("NATIVE", "AVX", "AVX2", "FMA", "F16C", "BMI2"))
        sys.exit(f'llama.cpp was compiled, but does not run here. Try again with CMAKE_ARGS="{plain}".')


def computes() -> bool:
    return run(str(PYTHON), "-m", "inference.local.trial")


def prebuilt_index() -> str:
    flavour = "metal" if (platform.system(), platform.machine()) == ("Darwin", "arm64") else "cpu"
    return os.environ.get("NATMEM_LLAMA_WHEELS", f"{LLAMA_WHEELS}/{flavour}").rstrip("/")


def reachable(url: str) -> bool:
    try:
        urllib.request.urlopen(url, timeout=10).close()
    except OSError:
        return False
    return True


def require_compilers() -> None:
    remedy = "xcode-select --install" if sys.platform == "darwin" else "sudo apt install build-essential"
    for language, variable, names in (("C", "CC", "cc gcc clang"), ("C++", "CXX", "c++ g++ clang++")):
        if variable not in os.environ and not any(map(shutil.which, names.split())):
            sys.exit(f"llama.cpp must be compiled here, and there is no {language} compiler. Install one: {remedy}")


if __name__ == "__main__":
    main()

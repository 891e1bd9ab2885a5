"""Importing this sets Django up on a scratch data folder, so that no benchmark can touch a real installation."""

import atexit
import os
import shutil
import tempfile

import django

from inference import machine

_KEPT = {"NATMEM_CACHE_DIR", "NATMEM_CONDA_CHANNEL", "NATMEM_THREADS", "NATMEM_RERANK_MODEL"}

for _name in [name for name in os.environ if name.startswith("NATMEM_") and name not in _KEPT]:
    del os.environ[_name]
if not (SCRATCH := os.environ.get("BENCHMARK_DIR", "")):
    SCRATCH = tempfile.mkdtemp(prefix="natmem-benchmark-")
    atexit.register(shutil.rmtree, SCRATCH)
os.environ.update(NATMEM_DATA_DIR=f"{SCRATCH}/data", NATMEM_CHAT_MODEL="smollm2-135m", NATMEM_EVIDENCE_TOKENS="1000")
# Left to itself, natmem would give up a core whenever the other side had just run.
os.environ.setdefault("NATMEM_THREADS", str(machine.core_count()))
os.environ["DJANGO_SETTINGS_MODULE"] = "natmem_site.settings"
django.setup()

"""Engines that run llama.cpp in this process, through its C interface."""

import os

# OpenMP reads this once, when llama.cpp is loaded. By default an idle thread spins for so long that one other busy
# program slows a reply tenfold, and with no spin two threads write slower than one. A short spin avoids both.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    os.environ.setdefault("KMP_BLOCKTIME", "1")

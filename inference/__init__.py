import os

# numpy reads this as it loads. Its arrays here are small, and its idle threads would spin on llama.cpp's cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

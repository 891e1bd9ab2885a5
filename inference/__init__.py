import os

# numpy reads this as it loads. Its arrays here are small, and its idle threads would spin on llama.cpp's cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# ONNX Runtime reads this as it loads. It would otherwise report to its maker.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

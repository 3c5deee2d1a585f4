"""`python -m benchmarks [NAME ...]` prints one Markdown table. Each part runs in a process of its own."""

import os
import subprocess
import sys
from importlib import import_module

from benchmarks.memory import peak

NAMES = ("posets", "networks", "pooling", "calibration", "interfaces", "classes", "load")


def print_part(name: str) -> None:
    for work, seconds, remark, memory in import_module(f"benchmarks.{name}").run():
        megabytes = memory or peak()
        print(f"| {work} | {float(f'{seconds * 1e3:.3g}'):,g} | {round(megabytes or 0) or ''} | {remark} |", flush=True)


os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
if len(sys.argv) == 2:
    print_part(sys.argv[1])
else:
    if not os.environ.get("ASCERTAIN_DATA"):
        print("ASCERTAIN_DATA is not set: the rows on outside data are skipped.\n")
    print("| Work | ms | Peak MB | |\n|---|--:|--:|---|", flush=True)
    for part in sys.argv[1:] or NAMES:
        subprocess.run([sys.executable, "-m", "benchmarks", part], check=True)

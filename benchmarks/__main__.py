"""`python -m benchmarks [NAME ...]` prints one Markdown table."""

import os
import sys
from importlib import import_module

NAMES = ("posets", "networks", "interfaces", "classes")

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
if not os.environ.get("ASCERTAIN_DATA"):
    print("ASCERTAIN_DATA is not set: the rows on outside data are skipped.\n")
print("| Work | ms | |\n|---|--:|---|")
for name in sys.argv[1:] or NAMES:
    for work, seconds, remark in import_module(f"benchmarks.{name}").run():
        print(f"| {work} | {float(f'{seconds * 1e3:.3g}'):,g} | {remark} |", flush=True)

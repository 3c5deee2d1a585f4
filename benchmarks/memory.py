"""Peak memory, from Linux's /proc. Elsewhere it is not measured."""

import os
import re
from contextlib import suppress
from pathlib import Path


def peak() -> float | None:
    """In MB since the last call: of the processes that this one has running, together, or else of this one."""
    total = None
    with suppress(OSError, TypeError):
        for process in _descendants(os.getpid()) or [os.getpid()]:
            [kilobytes] = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{process}/status").read_text()) or [0]
            total = (total or 0) + int(kilobytes) / 1024
            Path(f"/proc/{process}/clear_refs").write_text("5")
    return total


def _descendants(process: int) -> list[int]:
    lists = Path(f"/proc/{process}/task").glob("*/children")
    children = [int(child) for listed in lists for child in listed.read_text().split()]
    working = [child for child in children if b"resource_tracker" not in Path(f"/proc/{child}/cmdline").read_bytes()]
    return [one for child in working for one in (child, *_descendants(child))]

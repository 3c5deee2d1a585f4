"""The shape of JSON, found without parsing it: parsed, a few megabytes of `{}` take a gigabyte."""

import numpy as np

MAX_DEPTH = 64
MAX_CONTAINERS = 2_000_000

_IDLE = bytes(set(range(256)) - set(b'"[]{}'))


def excess(written: bytes) -> str | None:
    r"""The limit that it passes, if any.

    >>> excess(b"[" * 65), excess(b'["\\"' + b"[" * 65 + b'"]')
    ('is nested more than 64 deep', None)
    """
    if written.count(b"[") + written.count(b"{") <= MAX_DEPTH:
        return None
    marks = np.frombuffer(written.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _IDLE), np.uint8)
    quotes = marks == ord('"')
    brackets = marks[~(quotes | np.logical_xor.accumulate(quotes))]
    opens = (brackets == ord("[")) | (brackets == ord("{"))
    if np.count_nonzero(opens) > MAX_CONTAINERS:
        return f"has more than {MAX_CONTAINERS:,} objects and lists"
    # A depth cannot wrap round without first passing the limit, or falling below 0, which is no JSON.
    if np.where(opens, np.int8(1), np.int8(-1)).cumsum(dtype=np.int8).max(initial=0) > MAX_DEPTH:
        return f"is nested more than {MAX_DEPTH} deep"
    return None

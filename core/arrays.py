"""Names for the engine's arrays. Shapes are given where they are used: `[subjects, items]`."""

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Seeds = NDArray[np.uint64]


def keep_memory() -> None:
    """Freeing one large block teaches glibc to keep memory of up to its size.

    Otherwise it hands every step's arrays back to the system and faults them in again, which takes twice as long as
    the arithmetic.
    """
    np.empty(2**21)

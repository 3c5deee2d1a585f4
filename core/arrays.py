"""Names for the engine's arrays. Shapes are given where they are used: `[subjects, items]`."""

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Seeds = NDArray[np.uint64]

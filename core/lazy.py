"""`cached_property` as it is from Python 3.12.

In 3.11 it holds one lock for all instances of a class, so that one slow case would keep every other session waiting.
"""

from contextlib import nullcontext
from functools import cached_property as _locking
from typing import TYPE_CHECKING

__all__ = ["cached_property"]

if TYPE_CHECKING:
    from functools import cached_property
else:

    def cached_property(method):
        made = _locking(method)
        made.lock = nullcontext()
        return made

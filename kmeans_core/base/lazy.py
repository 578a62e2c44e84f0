"""`cached_property`, without the lock that Python 3.11 shares among all instances of a class.

With that lock, one visitor's long computation would hold up every other visitor's.
"""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property
else:

    class cached_property:
        def __init__(self, compute):
            self.compute, self.__doc__ = compute, compute.__doc__

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            return instance.__dict__.setdefault(self.compute.__name__, self.compute(instance))


__all__ = ["cached_property"]

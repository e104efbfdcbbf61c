"""Arrays that stand for memory that was never written."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ._core import POISON

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray


@functools.cache
def _poisoned_class() -> Any:
    """It is made late, so that importing gcnsim, as pytest always does, need not import NumPy."""
    import numpy as np

    return type(
        "Undefined", (np.ndarray,), {"_is_poisoned": True, "__reduce__": lambda self: np.asarray(self).__reduce__()}
    )


def undefined(shape: int | Sequence[int], dtype: "DTypeLike") -> "NDArray[Any]":
    """As `np.empty`, but full of poison. The uninit check reports a kernel's use of any part that still holds it."""
    import numpy as np

    if np.dtype(dtype).hasobject:
        raise TypeError("an undefined array cannot hold Python objects")
    array: NDArray[Any] = np.empty(shape, dtype).view(_poisoned_class())
    dwords = np.full(-(-array.nbytes // 4), POISON, np.uint32)
    array.reshape(-1).view(np.uint8)[:] = dwords.view(np.uint8)[: array.nbytes]
    return array

"""An array as an image that a kernel or a shader samples or writes."""

import os
import weakref
from typing import TYPE_CHECKING, Any

from ._errors import InputError

if TYPE_CHECKING:
    from numpy.typing import NDArray

_CHANNELS = {1: "r", 2: "rg", 4: "rgba"}
_VALUES = {"uint8": "8", "uint16": "16", "float16": "16f", "float32": "32f", "uint32": "32ui", "int32": "32i"}


class Image:
    """Texels in rows from the top, with the channels along the last axis.

    `format` has words of an image's SPEC, such as "srgba8" or "rgba8:mips". Without it, the dtype and the last axis
    choose the format. The texels are copied for each run, and a kernel's writes are copied back.
    """

    def __init__(self, texels: "NDArray[Any]", format: str | None = None) -> None:
        import numpy as np

        self.texels = np.asarray(texels)
        self.format = format or self._usual_format()
        self._file = os.memfd_create("gcnsim-image")
        weakref.finalize(self, os.close, self._file)

    def _usual_format(self) -> str:
        shape, dtype = self.texels.shape, self.texels.dtype
        channels = shape[-1] if len(shape) > 2 else 1
        if channels not in _CHANNELS or dtype.name not in _VALUES:
            raise InputError(
                f"no image format has {channels} channels of {dtype}; give 1, 2 or 4 channels of "
                f"{', '.join(_VALUES)}, or name the format"
            )
        return _CHANNELS[channels] + _VALUES[dtype.name]

    def _spec(self) -> str:
        """Saves the texels as they are now, and gives the SPEC that reads them."""
        import numpy as np

        path = f"/proc/self/fd/{self._file}"
        with open(path, "wb") as file:
            np.save(file, self.texels, allow_pickle=False)
        return f"image:{self.format}:@{path}"

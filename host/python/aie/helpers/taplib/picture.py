"""Grids of numbers as a PNG, one above the other: darker is greater, and white is never accessed."""
import itertools
import os
import struct
import tempfile
import zlib
from typing import Any, Sequence

import numpy as np
from numpy.typing import NDArray

_LONGEST_SIDE, _LARGEST_CELL = 1024, 32


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def save_png(path: str, grids: Sequence[NDArray[np.int32]], visits: Any) -> None:
    """A line joins the flat indices of `visits` on the first grid."""
    if not str(path).endswith(".png"):
        raise ValueError(f"access patterns are saved as .png, which '{path}' is not")
    cell = max(1, min(_LARGEST_CELL, _LONGEST_SIDE // max(grids[0].shape)))
    shades = [np.where(grid < 0, 255, 230 - 160 * (grid / max(grid.max(), 1))) for grid in grids]
    pixels = np.vstack(shades).astype(np.uint8).repeat(cell, 0).repeat(cell, 1)
    for ends in itertools.pairwise(visits):
        rows, columns = (cell * each + cell // 2 for each in np.divmod(ends, grids[0].shape[1]))
        count = max(np.ptp(rows), np.ptp(columns)) + 1
        pixels[np.linspace(rows[0], rows[1], count, dtype=int),
               np.linspace(columns[0], columns[1], count, dtype=int)] = 0
    header = struct.pack(">IIBBBBB", pixels.shape[1], pixels.shape[0], 8, 0, 0, 0, 0)
    lines = np.pad(pixels, ((0, 0), (1, 0))).tobytes()
    with tempfile.TemporaryDirectory(dir=os.path.dirname(path) or ".") as folder:  # so that a full disk spoils nothing
        with open(os.path.join(folder, "picture"), "wb") as file:
            file.write(b"\x89PNG\r\n\x1a\n" + _chunk(b"IHDR", header) + _chunk(b"IDAT", zlib.compress(lines)))
            file.write(_chunk(b"IEND", b""))
        os.replace(file.name, path)

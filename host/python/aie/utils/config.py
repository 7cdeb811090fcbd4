import os

from tilesim import installation


def cxx_header_path() -> str:
    """Holds no headers: `aie_api` is not available to host kernels."""
    return os.path.join(installation.FOLDER, "aie")

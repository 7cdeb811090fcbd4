"""Where the program and the library are. The build writes their relative paths beside this package."""
import os

FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def _path(line: int) -> str:
    with open(os.path.join(FOLDER, "tilesim.paths")) as paths:
        return os.path.normpath(os.path.join(FOLDER, paths.read().splitlines()[line]))


def program() -> str:
    return _path(0)


def library() -> str:
    return _path(1)

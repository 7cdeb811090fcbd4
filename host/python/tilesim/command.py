"""The command line, from Python."""
import os
import sys

from . import installation
from .errors import failure


def environment() -> dict[str, str]:
    """Design scripts run on this interpreter, and so see its packages."""
    return {"TILESIM_PYTHON": sys.executable, **os.environ}


def output_of(*words: str, text: str = "") -> str:
    import subprocess  # most scripts never need it, and it is slow to import

    done = subprocess.run([installation.program(), *words], input=text, capture_output=True, text=True,
                          env=environment())
    if done.returncode:
        raise failure(done.returncode, done.stderr)
    return done.stdout


def main() -> None:
    os.execve(installation.program(), ["tilesim", *sys.argv[1:]], environment())

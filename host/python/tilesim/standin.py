"""Lets a package of ours step aside for the real one, wherever that is on the path."""
import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec


def give_way(name: str, landmark: str) -> None:
    """A folder without `__init__.py` counts as the real package only if it holds `landmark`."""
    others = [folder for folder in sys.path if not os.path.exists(os.path.join(folder, "tilesim", "standin.py"))]
    spec = PathFinder.find_spec(name, others)
    folders = list(spec.submodule_search_locations or []) if spec else []
    if not spec or not folders or not (spec.origin or any(os.path.exists(f"{each}/{landmark}") for each in folders)):
        return
    module = sys.modules[name] = module_from_spec(spec)
    module.__path__ = folders
    if spec.loader:
        spec.loader.exec_module(module)

"""Run AI Engine designs on numpy arrays. docs/python.md is the manual."""
import itertools
from typing import Any, Iterable, Mapping

from numpy.typing import NDArray

from . import linalg
from .bfloat import from_bfloat16, to_bfloat16
from .errors import Deadlock, Error, Fault, Finding, Hazard, Limit, Mismatch, Rejected
from .simulation import Picture, Result, Simulation

__all__ = ["Deadlock", "Error", "Fault", "Finding", "Hazard", "Limit", "Mismatch", "Picture", "Rejected", "Result",
           "Simulation", "from_bfloat16", "linalg", "run", "sweep", "to_bfloat16"]


def run(design: Any, *arguments: NDArray[Any] | int, **options: Any) -> Result:
    """Compiles a design and runs it once, with the options of `tilesim run`."""
    with Simulation(design, **options) as simulation:
        return simulation.run(*arguments)


def sweep(design: Any, settings: Mapping[str, Iterable[Any]], *arguments: NDArray[Any] | int,
          **options: Any) -> list[tuple[dict[str, Any], Result | Error]]:
    """Runs each combination of `--set` values on its own copy of the arrays. One that fails gives its exception."""
    fixed = options.pop("set", {})
    outcomes: list[tuple[dict[str, Any], Result | Error]] = []
    for values in itertools.product(*settings.values()):
        variant = dict(zip(settings, values))
        copies: list[Any] = [each if isinstance(each, int) else each.copy() for each in arguments]
        try:
            outcomes.append((variant, run(design, *copies, set={**fixed, **variant}, **options)))
        except Error as error:
            outcomes.append((variant, error))
    return outcomes

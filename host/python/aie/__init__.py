"""mlir-aie's Python API, as layers that print MLIR for tilesim."""
from tilesim.standin import give_way

give_way(__name__, landmark="dialects")

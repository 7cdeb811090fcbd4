from ..func import FuncBase, call, func

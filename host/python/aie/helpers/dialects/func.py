from ...builder.control import FuncBase, call, func

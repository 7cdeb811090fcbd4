from ...builder.control import else_, if_, range_ as _for, yield_

from ..builder.control import range_ as for_, yield_

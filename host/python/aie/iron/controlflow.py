from ..builder.control import range_

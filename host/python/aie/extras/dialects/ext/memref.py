from ..memref import *

from ...dialects.memref import *

from ...dialects.arith import *

from ..arith import *

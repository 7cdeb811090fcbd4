from ..scf import _for, else_, if_, yield_

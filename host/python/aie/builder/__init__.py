"""The builder behind `aie.dialects`: ops that print themselves, with the lines that made them."""

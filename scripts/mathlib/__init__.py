"""The math library's table of functions, and everything that is generated from it."""

"""Measures the math library's errors and sizes. `python -m bench.math_error --help` says how."""

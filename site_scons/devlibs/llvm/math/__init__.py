"""Serving C math functions and LLVM's math intrinsics, for back ends that make no library calls."""

"""Reading a linked module: its types, constants, addresses and kernels."""

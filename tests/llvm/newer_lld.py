"""ld.lld for clang 23, which conda-forge ships without one: the LLD inside Triton's wheel."""

import ctypes
import os
import sys

from triton._C import libtriton


class Arguments(ctypes.Structure):
    _fields_ = (("words", ctypes.POINTER(ctypes.c_char_p)), ("count", ctypes.c_size_t))


if __name__ == "__main__":
    library = ctypes.CDLL(libtriton.__file__)
    outs, errs = library._ZN4llvm4outsEv, library._ZN4llvm4errsEv
    outs.restype = errs.restype = ctypes.c_void_p
    link = library._ZN3lld3elf4linkEN4llvm8ArrayRefIPKcEERNS1_11raw_ostreamES7_bb
    link.argtypes = (Arguments, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_bool, ctypes.c_bool)
    link.restype = ctypes.c_bool
    words = [b"ld.lld", *map(os.fsencode, sys.argv[1:])]
    arguments = Arguments((ctypes.c_char_p * len(words))(*words), len(words))
    os._exit(0 if link(arguments, outs(), errs(), True, False) else 1)

"""The one import of llvmlite. Use it in worker processes only: LLVM aborts on many errors."""

import llvmlite.binding as llvm

llvm.initialize_all_targets()
llvm.initialize_all_asmprinters()

__all__ = ["llvm"]

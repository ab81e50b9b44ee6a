"""Converting between IR text and bitcode through an installation's libLLVM, where it has one.

Nineteen in twenty of a build's calls into LLVM are such conversions of a tiny module, and each
takes far less time than starting `opt` does. The bytes are those that `opt` would write.
"""

import ctypes
from contextlib import ExitStack
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p
from functools import cache
from pathlib import Path

_HANDLE = c_void_p
# Each function of LLVM's C interface: its result, then its parameters.
_PROTOTYPES = {
    "ContextCreate": (_HANDLE,),
    "ContextDispose": (None, _HANDLE),
    "CreateMemoryBufferWithMemoryRangeCopy": (_HANDLE, c_char_p, c_size_t, c_char_p),
    "DisposeMemoryBuffer": (None, _HANDLE),
    "DisposeMessage": (None, _HANDLE),
    "GetBufferSize": (c_size_t, _HANDLE),
    "GetBufferStart": (_HANDLE, _HANDLE),
    "ParseIRInContext": (c_int, _HANDLE, _HANDLE, _HANDLE, _HANDLE),
    "PrintModuleToString": (_HANDLE, _HANDLE),
    "VerifyModule": (c_int, _HANDLE, c_int, _HANDLE),
    "WriteBitcodeToMemoryBuffer": (_HANDLE, _HANDLE),
}
_RETURN_STATUS = 2  # rather than abort or print


def converted(opt: str, major: int, data: bytes, to_text: bool) -> bytes | None:
    """Return None if this `opt` has no library, or the module has a fault for `opt` to word."""
    if not (llvm := _library_of(opt, major)):
        return None
    with ExitStack() as cleanup:
        context, module = llvm.LLVMContextCreate(), _HANDLE()
        cleanup.callback(llvm.LLVMContextDispose, context)  # The module goes with it.
        # The parser takes the buffer over. Its name is what `opt` would call a nameless module.
        source = llvm.LLVMCreateMemoryBufferWithMemoryRangeCopy(data, len(data), b"<stdin>")
        if llvm.LLVMParseIRInContext(context, source, byref(module), None):
            return None
        if llvm.LLVMVerifyModule(module, _RETURN_STATUS, None):
            return None
        if to_text:
            cleanup.callback(llvm.LLVMDisposeMessage, text := llvm.LLVMPrintModuleToString(module))
            return ctypes.string_at(text)
        written = llvm.LLVMWriteBitcodeToMemoryBuffer(module)
        cleanup.callback(llvm.LLVMDisposeMemoryBuffer, written)
        return ctypes.string_at(llvm.LLVMGetBufferStart(written), llvm.LLVMGetBufferSize(written))


@cache
def _library_of(opt: str, major: int) -> ctypes.CDLL | None:
    prefix = Path(opt).resolve().parents[1]
    for path in sorted(prefix.glob(f"lib*/libLLVM.so.{major}.*")):
        try:
            library = ctypes.CDLL(str(path))
            for name, (result, *parameters) in _PROTOTYPES.items():
                function = getattr(library, f"LLVM{name}")
                function.restype, function.argtypes = result, parameters
        except (OSError, AttributeError):  # As for another word size, or a newer C++ runtime.
            continue
        return library
    return None

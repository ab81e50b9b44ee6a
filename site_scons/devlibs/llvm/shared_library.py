"""The part of LLVM's C interface that devlibs calls in an installation's libLLVM."""

import ctypes
import os
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path

from devlibs.errors import ToolError
from devlibs.targets import ARCHITECTURES

_REF = c_void_p
DiagnosticHandler = ctypes.CFUNCTYPE(None, _REF, _REF)
# Each function's result, then its parameters.
_PROTOTYPES = {
    "ContextCreate": (_REF,),
    "ContextDispose": (None, _REF),
    "ContextSetDiagnosticHandler": (None, _REF, DiagnosticHandler, _REF),
    "CopyStringRepOfTargetData": (_REF, _REF),
    "CreateMemoryBufferWithMemoryRangeCopy": (_REF, c_char_p, c_size_t, c_char_p),
    "CreatePassBuilderOptions": (_REF,),
    "CreateTargetDataLayout": (_REF, _REF),
    "CreateTargetMachine": (_REF, _REF, c_char_p, c_char_p, c_char_p, c_int, c_int, c_int),
    "DisposeMemoryBuffer": (None, _REF),
    "DisposeMessage": (None, _REF),
    "DisposePassBuilderOptions": (None, _REF),
    "GetBitcodeModuleInContext2": (c_int, _REF, _REF, _REF),
    "GetBufferSize": (c_size_t, _REF),
    "GetBufferStart": (_REF, _REF),
    "GetDiagInfoDescription": (_REF, _REF),
    "GetDiagInfoSeverity": (c_int, _REF),
    "GetErrorMessage": (c_char_p, _REF),
    "GetFirstFunction": (_REF, _REF),
    "GetFirstGlobal": (_REF, _REF),
    "GetNextFunction": (_REF, _REF),
    "GetNextGlobal": (_REF, _REF),
    "GetTargetFromTriple": (c_int, c_char_p, _REF, _REF),
    "GetValueName2": (_REF, _REF, _REF),
    "IsDeclaration": (c_int, _REF),
    "LinkModules2": (c_int, _REF, _REF),
    "ParseCommandLineOptions": (None, c_int, _REF, c_char_p),
    "ParseIRInContext": (c_int, _REF, _REF, _REF, _REF),
    "PassBuilderOptionsSetInlinerThreshold": (None, _REF, c_int),
    "PassBuilderOptionsSetLoopInterleaving": (None, _REF, c_int),
    "PassBuilderOptionsSetLoopUnrolling": (None, _REF, c_int),
    "PrintModuleToString": (_REF, _REF),
    "RunPasses": (_REF, _REF, c_char_p, _REF, _REF),
    "SetTargetMachineAsmVerbosity": (None, _REF, c_int),
    "TargetMachineEmitToMemoryBuffer": (c_int, _REF, _REF, c_int, _REF, _REF),
    "VerifyModule": (c_int, _REF, c_int, _REF),
    "WriteBitcodeToMemoryBuffer": (_REF, _REF),
}
_TARGET_PARTS = ("TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser")


def load(path: Path) -> ctypes.CDLL:
    # Called as a foreign function, dlopen lets other threads run. CDLL finds the library loaded,
    # or else says why it cannot be.
    ctypes.CDLL(None).dlopen(os.fsencode(path), os.RTLD_LAZY)
    try:
        library = ctypes.CDLL(str(path))
        for name, (result, *parameters) in _PROTOTYPES.items():
            function = getattr(library, f"LLVM{name}")
            function.restype, function.argtypes = result, parameters
    except (OSError, AttributeError) as error:
        raise ToolError(
            f"cannot load {path}: {error}; repair that LLVM, or use llvmlite (--no-system-llvm)"
        ) from None
    for architecture in ARCHITECTURES.values():
        for part in _TARGET_PARTS:
            if initialise := getattr(library, f"LLVMInitialize{architecture.back_end}{part}", None):
                initialise()
    library.LLVMEnablePrettyStackTrace()  # A crash then names the function that it was in.
    return library

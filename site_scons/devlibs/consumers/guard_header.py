"""A header that stops a compile for another target, where clang's own file names cannot."""

from devlibs.consumers import answers
from devlibs.consumers.layout import GUARD_HEADER
from devlibs.targets import Variant


def text(variant: Variant, llvm: int) -> bytes:
    """It leads on to the header of the next set, so it has no include guard."""
    cpus = (processor.name.replace("-", "_") for processor in answers.processors_served(variant))
    # clang 22 has no macro for the wave size, but this builtin exists in wave32 only.
    is_wave32 = "__has_builtin(__builtin_amdgcn_ballot_w32)"
    faults = {
        "another processor": " && ".join(f"!defined(__{cpu}__)" for cpu in cpus),
        "wave64" if variant.wave == 32 else "wave32": "!" * (variant.wave == 32) + is_wave32,
    }
    for name, on in variant.pins:
        macro = f"__amdgcn_feature_{name}__"
        faults[f"another {name} setting"] = f"!defined({macro}) || {macro} != {int(on)}"
    checks = "#el".join(
        f'if {condition}\n#error "devlibs: the libraries are for {variant}, '
        f'and this compile is for {what}"\n'
        for what, condition in faults.items()
    )
    return f"""#pragma clang system_header
#ifdef __amdgcn_processor__
#if __clang_major__ < {llvm}
#error "devlibs: these libraries are LLVM {llvm} bitcode, and need clang {llvm} or later; \
use that, or build them with --llvm for this clang"
#el{checks}#endif
#endif
#if __has_include_next(<{GUARD_HEADER}>)
#include_next <{GUARD_HEADER}>
#endif
""".encode()

"""The flags that lend a GPU compile the standard headers of this machine."""

import os
from functools import cache
from pathlib import Path

from devlibs.errors import ToolError
from devlibs.llvm import commands, compile_report
from devlibs.llvm.toolchain import Compiler

# The few headers of a C library that describe the host rather than the standard.
_FOR_A_GPU = Path(__file__).with_name("system_include")


@cache
def flags(compiler: Compiler, language: str) -> tuple[str, ...]:
    """HIP compiles for a host too, so its driver finds them by itself. OpenCL C has none."""
    if language not in ("c", "c++"):
        return ()
    listing = commands.attempt([*compiler.driver, "-v", "-E", "-x", language, "-"]).stderr
    folders = [folder for report in compile_report.reports(listing) for folder in report.searched]
    folders = list(dict.fromkeys(map(os.path.normpath, filter(os.path.isdir, folders))))
    # The C++ library's headers must come before clang's own, and the C library's after. A clang
    # for musl, such as ziglang's, lists its own last.
    of_cxx = [folder for folder in folders if "c++" in Path(folder).parts]
    of_c = [f for f in folders if f not in of_cxx and not Path(f, "__stddef_null.h").exists()]
    if not any(Path(folder, "math.h").exists() for folder in of_c):
        raise ToolError(
            f"system_headers needs a C library's headers, and {compiler.driver[0]} finds none; "
            "install them (Debian: libc6-dev, and libstdc++-dev for C++)"
        )
    return (
        *(f"-isystem{folder}" for folder in of_cxx),
        *(f"-idirafter{folder}" for folder in (_FOR_A_GPU, *of_c)),
        f"-ffile-prefix-map={_FOR_A_GPU}=devlibs",
    )

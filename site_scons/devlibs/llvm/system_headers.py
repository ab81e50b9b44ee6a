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
    # The C++ library's headers come before clang's own, and the C library's after.
    own = [at for at, folder in enumerate(folders) if Path(folder, "__stddef_null.h").exists()]
    if not own or not any(Path(folder, "math.h").exists() for folder in folders[own[0] :]):
        raise ToolError(
            f"system_headers needs a C library's headers, and {compiler.driver[0]} finds none; "
            "install them (Debian: libc6-dev, and libstdc++-dev for C++)"
        )
    return (
        *(f"-isystem{folder}" for folder in folders[: own[0]]),
        *(f"-idirafter{folder}" for folder in (_FOR_A_GPU, *folders[own[0] + 1 :])),
        f"-ffile-prefix-map={_FOR_A_GPU}=devlibs",
    )

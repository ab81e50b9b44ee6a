"""devlibs check."""

import argparse
from pathlib import Path

from devlibs.cli import options
from devlibs.errors import LinkError, LLVMError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        metavar="FILE",
        nargs="+",
        type=Path,
        help="IR, bitcode, archives or code objects that make one program",
    )
    options.add_llvm(parser)


def run(arguments: argparse.Namespace) -> None:
    from devlibs.inspection import check, evidence, gathering
    from devlibs.llvm import workers
    from devlibs.llvm.toolchain import Toolchain

    toolchain = Toolchain.for_linking(arguments.llvm)

    def gather(path: Path) -> list[evidence.Evidence]:
        try:
            return workers.run(gathering.gather, path, toolchain)
        except LLVMError as error:
            raise (
                error if str(error).startswith(str(path)) else LLVMError(f"{path}: {error}")
            ) from None

    by_file = workers.each(gather, arguments.files)
    for path, found in zip(arguments.files, by_file, strict=True):
        print(f"{path}: {check.summary(found)}", flush=True)
    if faults := check.faults([each for found in by_file for each in found]):
        raise LinkError("\n".join(faults))

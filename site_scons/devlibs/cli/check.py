"""devlibs check."""

import argparse
from pathlib import Path

from devlibs.cli import engine_options
from devlibs.errors import LinkError, LLVMError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        metavar="FILE",
        nargs="+",
        type=Path,
        help="IR, bitcode, archives, offload bundles or code objects that make one program",
    )
    engine_options.add(parser)


def run(arguments: argparse.Namespace) -> None:
    from devlibs.inspection import check, evidence, gathering
    from devlibs.llvm import workers
    from devlibs.llvm.toolchain import Toolchain

    workers.configure(workers.all_cores(), may_fork=True)
    toolchain = Toolchain.find(arguments.llvm, None, arguments.system_llvm)

    def gather(path: Path) -> list[evidence.TargetEvidence]:
        try:
            return workers.run(gathering.gather, path, toolchain)
        except LLVMError as error:
            if not str(error).startswith(str(path)):  # A crash says nothing of the file.
                error.args = (f"{path}: {error}",)
            raise

    with engine_options.explained(arguments, toolchain.engine):
        by_file = workers.each(gather, arguments.files)
    for path, found in zip(arguments.files, by_file, strict=True):
        print(f"{path}: {check.summary(found)}", flush=True)
    if faults := check.faults([each for found in by_file for each in found]):
        raise LinkError("\n".join(faults))

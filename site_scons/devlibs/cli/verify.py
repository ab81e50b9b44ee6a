"""devlibs verify."""

import argparse

from devlibs import search
from devlibs.catalogue import Catalogue
from devlibs.cli import options
from devlibs.errors import LLVMError, SelectionError, counted, suggestion

_MOST_FAULTS = 50


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_dist(parser)
    options.add_targets(parser)
    parser.add_argument("--wave", metavar="N", help="only this wave size")
    parser.add_argument(
        "--library",
        metavar="NAME",
        dest="libraries",
        action="append",
        default=[],
        help="only this library; may be repeated",
    )
    options.add_llvm(parser)
    options.add_jobs(parser)


def run(arguments: argparse.Namespace) -> None:
    from devlibs.inspection.verify import verify
    from devlibs.llvm import workers
    from devlibs.llvm.toolchain import Toolchain
    from devlibs.progress import Progress

    workers.configure(arguments.jobs or workers.all_cores())
    toolchain = Toolchain(arguments.llvm).checked()
    manifests = Catalogue(search.roots(arguments.dist)).narrowed(arguments.targets, arguments.wave)
    known = {library.name for manifest in manifests for library in manifest.libraries}
    for name in set(arguments.libraries) - known:
        raise SelectionError(f"there is no library {name}{suggestion(name, known)}")
    faults = []
    progress = Progress()
    for manifest in manifests:
        verdict = verify(manifest, toolchain, progress, arguments.libraries)
        faults += [f"{manifest.variant}: {fault}" for fault in verdict.faults]
        passed = f"{counted(verdict.exports, 'export')} compiled at -O0 and -O2"
        progress.conclude(f"{manifest.variant}: {'failed' if verdict.faults else passed}")
    if faults:
        rest = [f"and {len(faults) - _MOST_FAULTS} more"] if len(faults) > _MOST_FAULTS else []
        raise LLVMError("\n".join(faults[:_MOST_FAULTS] + rest))

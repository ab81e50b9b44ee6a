"""devlibs verify."""

import argparse

from devlibs.cli import options
from devlibs.errors import LLVMError, counted
from devlibs.store import search
from devlibs.store.catalogue import Catalogue
from devlibs.store.manifest import refuse_unknown_libraries

_MOST_FAULTS = 50


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_narrowing(parser)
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
    refuse_unknown_libraries(arguments.libraries, manifests)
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

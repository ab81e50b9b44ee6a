"""devlibs verify."""

import argparse

from devlibs.cli import engine_options, options
from devlibs.errors import LLVMError, counted
from devlibs.store import search
from devlibs.store.catalogue import Catalogue
from devlibs.store.manifest import refuse_unknown_libraries


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_narrowing(parser)
    engine_options.add(parser)
    options.add_jobs(parser)


def run(arguments: argparse.Namespace) -> None:
    from devlibs.inspection.verify import verify
    from devlibs.llvm import workers
    from devlibs.llvm.toolchain import Toolchain
    from devlibs.progress import Progress

    workers.configure(arguments.jobs or workers.all_cores(), may_fork=True)
    toolchain = Toolchain.find(arguments.llvm, None, arguments.system_llvm)
    catalogue = Catalogue(search.roots(arguments.dist))
    manifests = catalogue.narrowed(arguments.targets, arguments.wave, arguments.sets)
    refuse_unknown_libraries(arguments.libraries, manifests)
    if arguments.libraries:
        manifests = [m for m in manifests if m.library_names.intersection(arguments.libraries)]
    has_several_sets = len({manifest.set for manifest in manifests}) > 1
    faults = []
    progress = Progress()
    with engine_options.explained(arguments, toolchain.engine):
        for manifest in manifests:
            verdict = verify(manifest, catalogue, toolchain, progress, arguments.libraries)
            name = f"{manifest.set} " * has_several_sets + str(manifest.variant)
            for fault in verdict.faults:
                fault.args = (f"{name}: {fault}",)
            faults += verdict.faults
            passed = f"{counted(verdict.exports, 'export')} compiled at -O0 and -O2"
            progress.conclude(f"{name}: {'failed' if verdict.faults else passed}")
        if faults:
            raise engine_options.joined(LLVMError, faults)

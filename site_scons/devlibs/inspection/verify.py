"""Proving that a variant is whole, and that all of it compiles."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from devlibs.errors import InputError, LLVMError, SelectionError, TargetError
from devlibs.inspection import codegen
from devlibs.inspection.codegen import CodegenJob
from devlibs.llvm import archive, workers
from devlibs.llvm.engine import LinkInput, refuse_unknown_processor
from devlibs.llvm.ir import guards, signatures
from devlibs.llvm.math.table import C_FUNCTIONS, HELPERS
from devlibs.llvm.toolchain import Toolchain
from devlibs.progress import Progress
from devlibs.store import measurements
from devlibs.store.archives import Archive, read_archives
from devlibs.store.catalogue import Catalogue
from devlibs.store.link_order import ChosenLibrary
from devlibs.store.manifest import Manifest
from devlibs.store.measurements import Measurement

_BYTES_PER_JOB = 2**17


class Verdict(NamedTuple):
    exports: int
    faults: list[LLVMError | InputError]


class _Outcome(NamedTuple):
    measured: dict[str, Measurement]
    faults: list[LLVMError]


def verify(
    manifest: Manifest,
    catalogue: Catalogue,
    toolchain: Toolchain,
    progress: Progress,
    only: Sequence[str] = (),
) -> Verdict:
    """`only` narrows it to some of the libraries. The catalogue has the sets that they need."""
    try:
        if manifest.llvm > toolchain.major:
            raise InputError(
                f"it was built with LLVM {manifest.llvm}; pass --llvm with that prefix"
            )
        refuse_unknown_processor(manifest.variant.processor, toolchain.major)
        archives = read_archives(manifest)
        checked = {library.archive for library in manifest.libraries}
        for name in (name for name in manifest.files if name not in checked):
            manifest.checked(name)
        suppliers = _suppliers(manifest, archives, catalogue, toolchain)
        codegen_job = CodegenJob(manifest.variant, toolchain, suppliers, built_with=manifest.llvm)
    except (InputError, SelectionError, TargetError) as error:
        return Verdict(0, [InputError(str(error))])
    chosen = [a for a in archives if not only or a.library in only]
    jobs = [(each, parts) for each in chosen for parts in _batches(each)]
    jobs.sort(key=lambda job: -sum(len(part.bitcode) for part in job[1]))
    progress.expect(len(jobs), str(manifest.variant))

    def attempt(job: tuple[Archive, list[LinkInput]]) -> _Outcome:
        outcome = _outcome(job[1], codegen_job)
        progress.advance()
        return outcome

    outcomes = list(zip(jobs, workers.each(attempt, jobs), strict=True))
    faults: list[LLVMError | InputError] = []
    for each, library in zip(archives, manifest.libraries, strict=True):
        if own := [outcome for job, outcome in outcomes if job[0] is each]:
            measured = {name: m for outcome in own for name, m in outcome.measured.items()}
            found = [f for outcome in own for f in outcome.faults] or _missing(each, measured)
            faults += [_in(each.library, fault) for fault in sorted(found, key=str)]
            measurements.save(manifest, library, measured)
    return Verdict(sum(len(each.contents.exports) for each in chosen), faults)


def _in(place: str, error: LLVMError) -> LLVMError:
    error.args = (f"{place}: {error}",)
    return error


def _suppliers(
    manifest: Manifest, archives: Sequence[Archive], catalogue: Catalogue, toolchain: Toolchain
) -> dict[str, str]:
    """The math that a link would have at hand. It raises if a needed set will not do."""
    variant = manifest.variant
    others: list[ChosenLibrary] = []
    if any("/" in need for library in manifest.libraries for need in library.needs):
        others = catalogue.select(variant, toolchain.major, [manifest.set]).libraries
    with contextlib.suppress(SelectionError):  # That is another set's fault.
        others = catalogue.select(variant, toolchain.major).libraries
    exports = [each.contents.exports for each in archives]
    exports += [each.contents().exports for each in others if each.manifest.set != manifest.set]
    names = {n for each in C_FUNCTIONS.values() for n in each.suppliers(variant.architecture)}
    names |= C_FUNCTIONS.keys() | HELPERS
    return {name: found[name] for found in reversed(exports) for name in found.keys() & names}


def _batches(library: Archive) -> Iterator[list[LinkInput]]:
    defined: dict[archive.Member, list[str]] = {}
    for name, member in library.symbols.items():
        defined.setdefault(member, []).append(name)
    batch: list[LinkInput] = []
    size = 0
    for member in archive.members(library.data):
        if not member.name.startswith(guards.MEMBER_PREFIX):
            batch.append(LinkInput(library.bitcode(member), defined.get(member, [])))
            size += member.end - member.start
        if size >= _BYTES_PER_JOB:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _generate(parts: Sequence[LinkInput], codegen_job: CodegenJob) -> dict[str, Measurement]:
    return codegen_job.toolchain.attempt(
        lambda toolchain: workers.run(
            codegen.generate, parts, codegen_job._replace(toolchain=toolchain)
        )
    )


def _outcome(members: list[LinkInput], codegen_job: CodegenJob) -> _Outcome:
    try:
        return _Outcome(_generate(members, codegen_job), [])
    except LLVMError as error:
        if len(members) == 1:
            return _Outcome({}, _culprits(members[0], codegen_job) or [error])
    middle = len(members) // 2
    first, second = _outcome(members[:middle], codegen_job), _outcome(members[middle:], codegen_job)
    return _Outcome(first.measured | second.measured, first.faults + second.faults)


def _culprits(member: LinkInput, codegen_job: CodegenJob) -> list[LLVMError]:
    """Trace a failure to the functions that cause it."""
    faults = []
    for name, alone in workers.run(
        codegen.one_by_one, member.bitcode, codegen_job.toolchain
    ).items():
        for level in codegen.LEVELS:
            try:
                _generate([LinkInput(alone, [name])], codegen_job._replace(levels=[level]))
            except LLVMError as error:
                is_named = isinstance(error, codegen.UnfitFunction)
                faults.append(error if is_named else _in(f"{name} at -O{level}", error))
                break
    return faults


def _missing(each: Archive, measured: dict[str, Measurement]) -> list[LLVMError]:
    def is_there(name: str, signature: str) -> bool:
        is_indexed = name.removeprefix("\1") in each.symbols
        return is_indexed and (signatures.is_variable(signature) or name in measured)

    return [
        LLVMError(f"{name} is listed but not there")
        for name, signature in each.contents.exports.items()
        if not is_there(name, signature)
    ]

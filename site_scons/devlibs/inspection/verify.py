"""Proving that a variant is whole, and that all of it compiles."""

from collections.abc import Sequence
from typing import NamedTuple

from devlibs.errors import InputError, LLVMError
from devlibs.inspection import codegen
from devlibs.llvm import archive, workers
from devlibs.llvm.toolchain import Toolchain
from devlibs.progress import Progress
from devlibs.store import measurements
from devlibs.store.archives import Archive, read_archives, read_checked
from devlibs.store.manifest import Manifest
from devlibs.store.measurements import Measurement

_MEMBERS_PER_JOB = 4


class Verdict(NamedTuple):
    exports: int
    faults: list[str]


class _Outcome(NamedTuple):
    measured: dict[str, Measurement]
    faults: list[str]


def verify(
    manifest: Manifest, toolchain: Toolchain, progress: Progress, only: Sequence[str] = ()
) -> Verdict:
    """`only` narrows it to some of the libraries."""
    try:
        if manifest.llvm > toolchain.major:
            raise InputError(
                f"it was built with LLVM {manifest.llvm}; pass --llvm with that prefix"
            )
        archives = read_archives(manifest)
        checked = {library.archive for library in manifest.libraries}
        for name in (name for name in manifest.files if name not in checked):
            read_checked(manifest, name)
    except InputError as error:
        return Verdict(0, [str(error)])
    chosen = [a for a in archives if not only or a.library in only]
    jobs = []
    for each in chosen:
        code = (m for m in archive.members(each.data) if not m.name.startswith("devlibs."))
        members = [each.bitcode(member) for member in code]  # Those others hold only guards.
        starts = range(0, len(members), _MEMBERS_PER_JOB)
        jobs += [(each, members[start : start + _MEMBERS_PER_JOB]) for start in starts]
    jobs.sort(key=lambda job: -sum(map(len, job[1])))
    progress.expect(len(jobs), str(manifest.variant))

    def attempt(job: tuple[Archive, list[bytes]]) -> _Outcome:
        outcome = _outcome(job[1], manifest, toolchain)
        progress.advance()
        return outcome

    outcomes = list(zip(jobs, workers.each(attempt, jobs), strict=True))
    faults = []
    for each, library in zip(archives, manifest.libraries, strict=True):
        if own := [outcome for job, outcome in outcomes if job[0] is each]:
            measured = {name: m for outcome in own for name, m in outcome.measured.items()}
            found = [fault for outcome in own for fault in outcome.faults] or _missing(
                each, measured
            )
            faults += [f"{each.library}: {fault}" for fault in sorted(found)]
            measurements.save(manifest, library, measured)
    return Verdict(sum(len(each.contents.exports) for each in chosen), faults)


def _generate(
    modules: Sequence[bytes | str], manifest: Manifest, toolchain: Toolchain, levels: Sequence[int]
) -> dict[str, Measurement]:
    variant = manifest.variant
    return toolchain.attempt(lambda t: workers.run(codegen.generate, modules, variant, t, levels))


def _outcome(members: list[bytes], manifest: Manifest, toolchain: Toolchain) -> _Outcome:
    try:
        return _Outcome(_generate(members, manifest, toolchain, codegen.LEVELS), [])
    except LLVMError as error:
        if len(members) == 1:
            return _Outcome({}, _culprits(members[0], manifest, toolchain) or [str(error)])
    outcomes = [_outcome([member], manifest, toolchain) for member in members]
    measured = {name: m for outcome in outcomes for name, m in outcome.measured.items()}
    return _Outcome(measured, [fault for outcome in outcomes for fault in outcome.faults])


def _culprits(member: bytes, manifest: Manifest, toolchain: Toolchain) -> list[str]:
    """Trace a failure to the functions that cause it."""
    faults = []
    for name, ir in workers.run(codegen.one_by_one, member, toolchain).items():
        for level in codegen.LEVELS:
            try:
                _generate([ir], manifest, toolchain, [level])
            except LLVMError as error:
                faults.append(f"{name} at -O{level}: {str(error).splitlines()[0]}")
                break
    return faults


def _missing(each: Archive, measured: dict[str, Measurement]) -> list[str]:
    def is_there(name: str, signature: str) -> bool:
        is_variable = signature.startswith("addrspace")
        return name.removeprefix("\1") in each.symbols and (is_variable or name in measured)

    exports = each.contents.exports.items()
    return [
        f"{name} is listed but not there"
        for name, signature in exports
        if not is_there(name, signature)
    ]

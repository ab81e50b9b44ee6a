"""The files in each variant's folder."""

from collections.abc import Mapping

from devlibs.build.built_libraries import BuiltLibrary
from devlibs.build.plan import Plan
from devlibs.consumers import generated, hip_headers, layout
from devlibs.llvm import archive
from devlibs.llvm.ir import guards
from devlibs.llvm.math.table import C_FUNCTIONS, EXACT_INTRINSICS
from devlibs.store.manifest import OPTIONS_BITCODE, Contents, LibraryEntry, Manifest, member_digest
from devlibs.store.storage import File
from devlibs.targets import Variant

_INEXACT = sorted(
    name for name, does in C_FUNCTIONS.items() if does.function not in EXACT_INTRINSICS
)


class VariantFiles:
    """Makes the files of each distinct build of a library once."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._made: dict[tuple[str, str], dict[str, File]] = {}

    def of(
        self, variant: Variant, libraries: list[BuiltLibrary], headers: Mapping[str, File]
    ) -> tuple[Manifest, dict[str, File]]:
        """The variant's description, and its files by name."""
        plan, project, files = self._plan, self._plan.project, dict(headers)
        folder, described = plan.out / variant.folder, []
        for own, built in zip(project.libraries, libraries, strict=True):
            # A library may also call what its needs need, and a link has to check those too.
            reached = (name for name, used in built.borrowed.items() if used)
            needs = list(dict.fromkeys([*own.needs, *own.borrowed, *reached]))
            counts = len(built.exports), len(built.left_out)
            math = " ".join(name for name in _INEXACT if name in built.exports)
            described.append(library := LibraryEntry(built.name, needs, *counts, built.code, math))
            made = self._made.get((built.name, built.key)) or self._files(library, built)
            files |= made
            # The next variant links to this one's files, so memory need not hold every build.
            stored = {name: File(folder / name, file.digest) for name, file in made.items()}
            self._made[built.name, built.key] = stored
        names = [*files, *([OPTIONS_BITCODE] if any(b.options for b in libraries) else [])]
        pinned = {name: int(value) for name, value in project.options.given().items()}
        manifest = Manifest(
            folder,
            variant,
            plan.toolchain.major,
            described,
            pinned,
            dict.fromkeys(names, ""),
            project.name,
            project.version,
        )
        made_for_tools = generated.variant_files(manifest, plan.toolchain)
        files |= {name: File.of(data) for name, data in made_for_tools.items()}
        return manifest._replace(files={name: file.digest for name, file in files.items()}), files

    def _files(self, library: LibraryEntry, built: BuiltLibrary) -> dict[str, File]:
        view = memoryview(data := built.archive())
        held = {m.name: view[m.start : m.end] for m in archive.members(data)}
        members = {name: member_digest(member) for name, member in held.items()}
        contents = Contents(
            built.exports,
            built.left_out,
            members,
            built.overrides,
            built.borrowed,
            built.synchronising,
        )
        files = {library.archive: data, library.contents: contents.encode()}
        files[library.bitcode] = bitcode = built.bitcode()
        if guard := held.get(f"{guards.MEMBER_PREFIX}target.bc"):
            files[layout.target_guard(library.name)] = bytes(guard)
        if library.name == layout.SANITIZER and built.exports:
            files |= hip_headers.for_sanitizer(bitcode, built.exports, self._plan.toolchain)
        return {name: File.of(each) for name, each in files.items()}

"""The files in each variant's folder."""

from collections.abc import Mapping
from functools import lru_cache, partial

from devlibs.build.built_libraries import BuiltLibrary
from devlibs.build.plan import Plan
from devlibs.consumers import generated, hip_headers, layout
from devlibs.errors import BuildError
from devlibs.files import digest
from devlibs.llvm import archive
from devlibs.llvm.ir import guards
from devlibs.llvm.math.table import C_FUNCTIONS, EXACT_INTRINSICS
from devlibs.store.manifest import OPTIONS_BITCODE, Contents, LibraryEntry, Manifest, member_digest
from devlibs.store.storage import File
from devlibs.targets import Variant

_INEXACT = sorted(
    name for name, does in C_FUNCTIONS.items() if does.function not in EXACT_INTRINSICS
)


# By the key of a library's build: the digest of each of its files, by name.
Digests = dict[str, dict[str, str]]


class VariantFiles:
    """Makes the files of each distinct build of a library once, and only if they are wanted."""

    def __init__(self, plan: Plan, earlier: Digests) -> None:
        self._plan, self._earlier, self._built = plan, earlier, dict[str, BuiltLibrary]()
        self.digests: Digests = {}
        # Later variants link to the first one's files, so memory need not hold every build.
        self._contents = lru_cache(len(plan.project.libraries))(self._make)

    def describe(self, variant: Variant, libraries: list[BuiltLibrary]) -> Manifest:
        """Its manifest, which names only the file of open options so far."""
        plan, project, described = self._plan, self._plan.project, []
        for own, built in zip(project.libraries, libraries, strict=True):
            interface, exports = built.build.interface, built.build.interface.exports()
            # A library may also call what its needs need, and a link has to check those too.
            reached = (name for name, used in built.build.borrowed.items() if used)
            needs = list(dict.fromkeys([*own.needs, *own.borrowed, *reached]))
            counts = len(exports), len(interface.left_out)
            math = " ".join(name for name in _INEXACT if name in exports)
            described.append(LibraryEntry(built.name, needs, *counts, built.code, math))
        return Manifest(
            plan.out / variant.folder,
            variant,
            plan.toolchain.major,
            described,
            {name: int(value) for name, value in project.options.given().items()},
            {OPTIONS_BITCODE: ""} if any(built.options for built in libraries) else {},
            project.name,
            project.version,
        )

    def of(
        self, manifest: Manifest, libraries: list[BuiltLibrary], headers: Mapping[str, File]
    ) -> tuple[Manifest, dict[str, File]]:
        """The whole of a variant's description, and its files by name."""
        files = dict(headers)
        for built in libraries:
            self._built[key := built.key] = built
            if key in self._earlier:
                self.digests[key] = self._earlier[key]
            elif key not in self.digests:
                self._contents(key)
            for name, sha in self.digests[key].items():
                files[name] = File(partial(self._read, key, name), sha)
        manifest = manifest._replace(files=dict.fromkeys([*files, *manifest.files], ""))
        made_for_tools = generated.variant_files(manifest, self._plan.toolchain)
        files |= {name: File.of(data) for name, data in made_for_tools.items()}
        return manifest._replace(files={name: file.digest for name, file in files.items()}), files

    def _read(self, key: str, name: str) -> bytes:
        return self._contents(key)[name]

    def _make(self, key: str) -> dict[str, bytes]:
        name, _, _, _, build, link = self._built[key]
        recipe, linked = link()
        view = memoryview(data := recipe.archive(linked))
        held = {m.name: view[m.start : m.end] for m in archive.members(data)}
        contents = Contents(
            exports := build.interface.exports(),
            build.interface.left_out,
            {member: member_digest(content) for member, content in held.items()},
            build.overrides,
            build.borrowed,
            build.interface.synchronising,
        )
        named = LibraryEntry(name, [], 0, 0)
        files = {named.archive: data, named.contents: contents.encode()}
        files[named.bitcode] = linked.bitcode
        if guard := held.get(f"{guards.MEMBER_PREFIX}target.bc"):
            files[layout.target_guard(name)] = bytes(guard)
        if name == layout.SANITIZER and exports:
            files |= hip_headers.for_sanitizer(linked.bitcode, exports, self._plan.toolchain)
        digests = {name: digest(data) for name, data in files.items()}
        if self.digests.setdefault(key, digests) != digests:
            raise BuildError(f"the files of {name} came out other than last time; build again")
        return files

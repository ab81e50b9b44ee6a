"""The files in each variant's folder."""

from collections.abc import Callable, Mapping
from functools import lru_cache, partial

from devlibs.build.built_libraries import BuiltLibrary
from devlibs.build.plan import Plan
from devlibs.consumers import generated, hip_headers, layout
from devlibs.errors import BuildError, some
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


# By a key that settles the content of some files: the digest of each, by name.
Digests = dict[str, dict[str, str]]


class VariantFiles:
    """Makes each distinct group of files once, and only if the output does not hold it already."""

    def __init__(self, plan: Plan, earlier: Digests) -> None:
        self._plan, self._earlier = plan, earlier
        self._makers: dict[str, Callable[[], dict[str, bytes]]] = {}
        self.digests: Digests = {}
        # Later variants link to the first one's files, so memory need not hold every build.
        self._contents = lru_cache(len(plan.project.libraries) + 1)(self._make)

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
        self, manifest: Manifest, libraries: list[BuiltLibrary], given: Mapping[str, File]
    ) -> tuple[Manifest, dict[str, File]]:
        """The whole of a variant's description, and its files by name, with those `given`."""
        files = dict(given)
        for built in libraries:
            files |= self._group(built.key, partial(self._of_library, built))
        # The rest is made without sight of the code, so that it lasts through an edit.
        outline = manifest._replace(
            libraries=[LibraryEntry(e.name, e.needs, 0, 0, "", e.math) for e in manifest.libraries],
            files=dict.fromkeys([*files, *manifest.files], ""),
        )
        for_tools = partial(generated.variant_files, outline, self._plan.toolchain)
        files |= self._group(digest(repr(outline)), for_tools)
        return manifest._replace(files={name: file.digest for name, file in files.items()}), files

    def _group(self, key: str, make: Callable[[], dict[str, bytes]]) -> dict[str, File]:
        self._makers[key] = make
        if key in self._earlier:
            self.digests[key] = self._earlier[key]
        elif key not in self.digests:
            self._contents(key)
        return {n: File(partial(self._read, key, n), sha) for n, sha in self.digests[key].items()}

    def _read(self, key: str, name: str) -> bytes:
        return self._contents(key)[name]

    def _make(self, key: str) -> dict[str, bytes]:
        files = self._makers[key]()
        digests = {name: digest(data) for name, data in files.items()}
        if self.digests.setdefault(key, digests) != digests:
            raise BuildError(f"{some(files)} came out other than last time; build again")
        return files

    def _of_library(self, built: BuiltLibrary) -> dict[str, bytes]:
        name, _, _, _, build, link = built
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
        return files

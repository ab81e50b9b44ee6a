"""Compiling sources once for all variants where that cannot change the result, else for each.

A source is first compiled with no processor and with every target macro forbidden. If that works,
it has proved that it cannot tell variants apart.
"""

import re
import threading
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from devlibs.build.headers import Scanner
from devlibs.build.plan import Plan
from devlibs.build.sources import Source
from devlibs.errors import BuildError, LLVMError
from devlibs.files import digest, write_atomically
from devlibs.llvm import clang, workers
from devlibs.llvm.clang import Compiled, FrontEnd
from devlibs.llvm.ir import targeting
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.shipping import plain_type_names
from devlibs.llvm.toolchain import Toolchain
from devlibs.targets import Variant
from devlibs.targets.features import features_of
from devlibs.targets.macros import target_macros

# Precompiling a header costs about as much as parsing it this many times.
_WORTH_PRECOMPILING = 3
_ABOUT_THE_TARGET = re.compile(r"poisoned|feature|__builtin_|__nvvm_|asm|wavefrontsize")


class Translation(NamedTuple):
    """What clang made of a source for some variants."""

    source: Source
    variants: list[Variant]
    level: int | None  # None for code that is not to be optimised again
    module: bytes | str | None  # None where it failed
    diagnostics: str


class FrontEnds:
    """The compiler commands of one run."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._made: dict[object, FrontEnd] = {}
        self._lock_for: Callable[[object], threading.Lock] = cache(lambda _: threading.Lock())
        self._lock = threading.Lock()

    @cached_property
    def _macros(self) -> list[str]:
        return target_macros(self._plan.project.processors.values())

    def driver(self, source: Source, folder: Path) -> list[str]:
        assert source.language
        # A project that names its files absolutely still builds the same anywhere.
        flags = [f"-ffile-prefix-map={folder}=.", *source.flags]
        compiler = self._plan.toolchain.compiler()
        return clang.driver_command(compiler, source.language, source.triple, flags)

    def translate(
        self, sources: Sequence[Source], folder: Path, scanner: Scanner
    ) -> list[Translation]:
        """Compile sources that have one language, triple and set of flags."""
        driver = tuple(self.driver(sources[0], folder))
        generic = self._once((driver, folder), lambda: FrontEnd.expand(driver, folder))
        # A -D flag is read before the ban is.
        if any(macro in flag for flag in sources[0].flags for macro in self._macros):
            return self._for_each_variant(generic, sources)
        shared = self._with_header(generic, clang.forbidding(self._macros), len(sources))
        openings = [scanner.opening_header(source) for source in sources]
        batches: dict[FrontEnd, list[Source]] = {}
        for source, header in zip(sources, openings, strict=True):
            is_common = header and openings.count(header) >= _WORTH_PRECOMPILING
            front_end = self._through(shared, header) if header and is_common else shared
            batches.setdefault(front_end, []).append(source)

        def compile_batch(front_end: FrontEnd) -> list[Compiled]:
            return workers.run(front_end.compile, [each.argument for each in batches[front_end]])

        translations, dependent = [], []
        results = chain.from_iterable(workers.each(compile_batch, batches))
        for source, result in zip(chain.from_iterable(batches.values()), results, strict=True):
            if result.bitcode:
                translations.append(Translation(source, source.variants, generic.level, *result))
            else:
                _refuse_if_wrong_everywhere(source, result, generic)
                dependent.append(source)
        return translations + self._for_each_variant(generic, dependent)

    def _through(self, front_end: FrontEnd, header: str) -> FrontEnd:
        def make() -> FrontEnd:
            try:
                return workers.run(front_end.through, header, self._scratch_file(key, ".pch"))
            except LLVMError:  # Each source will then say what is wrong, or be compiled per target.
                return front_end

        return self._once(key := (front_end, header), make)

    def _scratch_file(self, key: object, suffix: str) -> Path:
        return self._plan.scratch / f"{digest(repr(key))[:16]}{suffix}"

    def _for_each_variant(self, generic: FrontEnd, sources: Sequence[Source]) -> list[Translation]:
        found: dict[tuple[str, str | None, str], Translation] = {}

        def compile_for(variant: Variant) -> None:
            batch = [source for source in sources if variant in source.variants]
            front_end = generic.for_variant(variant)
            if _is_worth_precompiling(generic, len(batch)):
                front_end = self._with_header(front_end, "", len(batch))
            paths = [source.argument for source in batch]
            results = workers.run(_compile_untargeted, front_end, paths, variant, toolchain)
            for source, (text, said) in zip(batch, results, strict=True):
                new = Translation(source, [], generic.level, text, said)
                found.setdefault((source.path, text, said), new).variants.append(variant)

        toolchain = self._plan.toolchain
        workers.each(compile_for, dict.fromkeys(v for source in sources for v in source.variants))
        return list(found.values())

    def _with_header(self, front_end: FrontEnd, text: str, file_count: int) -> FrontEnd:
        precompiles = _is_worth_precompiling(front_end, file_count)

        def make() -> FrontEnd:
            header = self._scratch_file(key, ".h")
            write_atomically(header, text.encode())
            if precompiles:
                return workers.run(front_end.after_precompiling, header, header.with_suffix(".pch"))
            return front_end.after(header)

        return self._once(key := (front_end, text, precompiles), make)

    def _once(self, key: object, make: Callable[[], FrontEnd]) -> FrontEnd:
        with self._lock:
            lock = self._lock_for(key)
        with lock:
            if key not in self._made:
                self._made[key] = make()
            return self._made[key]


def _is_worth_precompiling(front_end: FrontEnd, file_count: int) -> bool:
    return front_end.language == "cl" and file_count >= _WORTH_PRECOMPILING


def _refuse_if_wrong_everywhere(source: Source, result: Compiled, generic: FrontEnd) -> None:
    """An ordinary slip is reported at once, rather than met again for every variant."""
    if not _ABOUT_THE_TARGET.search(result.diagnostics):
        (targeted,) = generic.for_variant(source.variants[-1]).compile([source.argument])
        if not targeted.bitcode:
            raise BuildError(f"{source.path} does not compile:\n{targeted.diagnostics}")


def _compile_untargeted(
    front_end: FrontEnd, paths: Sequence[str], variant: Variant, toolchain: Toolchain
) -> list[tuple[str | None, str]]:
    """Compile for a variant, then remove its name, so that equal results show as equal."""
    own = [f"+{name}" for name in (*features_of(variant.processor), variant.cpu)]
    implied = {*own, *variant.features}

    def untargeted(bitcode: bytes) -> str:
        module = Module.parse(plain_type_names(toolchain.load(bitcode).text()))
        functions = [symbol for symbol in module.symbols.values() if symbol.is_function]
        targeted = [f for f in functions if module.attributes(f).get("target-cpu") == variant.cpu]
        module.edit_attributes(lambda found: targeting.forget_target(found, implied), targeted)
        return toolchain.load(str(module)).text()

    return [(untargeted(bc) if bc else None, said) for bc, said in front_end.compile(paths)]

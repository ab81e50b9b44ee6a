"""Compiling a source once for all the variants that the compiler shows it cannot tell apart.

A source is first compiled with no processor, and with every macro forbidden that differs between
the variants. If it mentions some, the variants are grouped by the values of those, and each group
is compiled likewise with them defined. A source that needs more is compiled for each variant.
"""

import os
import re
import time
from collections.abc import Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from devlibs.build import misfits, posing, precompiled, target_macros, virtual_files
from devlibs.build.compilers import Compilers
from devlibs.build.dependencies import Inputs
from devlibs.build.plan import Plan
from devlibs.build.posing import PreprocessorView
from devlibs.build.precompiled import WORTH_PRECOMPILING, PrecompiledCommand
from devlibs.build.sources import Source
from devlibs.build.untargeted import compile_untargeted
from devlibs.build.virtual_files import Hidden
from devlibs.llvm import compile_report, workers
from devlibs.llvm.clang import CompileResult, FrontEnd
from devlibs.targets import Processor, Variant

# These ask the compiler about its processor, and no macro holds the answer.
_QUESTIONS = ("__builtin_amdgcn_processor_is", "__builtin_amdgcn_is_invocable")
_MAY_BE_ABOUT_THE_TARGET = re.compile(r"feature|__builtin_|__nvvm_|asm|wavefrontsize|target")
_POISONED = "attempt to use a poisoned identifier"


class Translation(NamedTuple):
    """What clang made of a source for the variants in `source`."""

    source: Source
    level: int | None  # None for code that is not to be optimised again
    module: bytes | str | None  # None where it failed
    diagnostics: str
    misfits: tuple[str, ...] = ()  # the processors whose macros give the source other code


class _CompileMode(NamedTuple):
    """How some sources are to be compiled."""

    variants: tuple[Variant, ...]
    defined: frozenset[str] | None  # the target's macros that they see; None names the processor
    hidden: Hidden
    precompiles: bool


class Translator:
    """For sources that have one language, triple and set of flags."""

    def __init__(
        self, plan: Plan, compilers: Compilers, folder: Path, first: Source, precompiles: bool
    ) -> None:
        self._plan, self._compilers, self._folder = plan, compilers, folder
        self._overrides, self._precompiles = first.override_headers, precompiles
        self._triple = first.triple
        self._generic = generic = compilers.generic(first, folder)
        self._differences = compilers.differences(generic, first.triple)
        self._definitions = generic.values_of("-D")
        options = generic.without("-D", "-U").arguments[1:]
        self._named_files = plan.watcher.files_named_by(options, folder)
        own = {re.split(r"[=(]", text)[0] for text in generic.values_of("-D", "-U")}
        names = {name for each in list(self._differences.values()) for name in each.lines}
        # Whatever the matrix holds, a source that tests for any processor has to show itself.
        self._rivals = misfits.candidates(first.triple)
        self._naming = {name for each in self._rivals for name in target_macros.naming(each)}
        names |= self._naming
        self._macros = {name for name in names - own if not name.startswith("__devlibs__has_")}
        self._text = cache(partial(plan.watcher.text, folder))
        self._identifiers_in = cache(lambda path: _identifiers([self._text(path)]))
        self._translated: list[tuple[_CompileMode, Translation]] = []
        self.inputs: list[tuple[Source, Inputs]] = []

    def translate(self, sources: Sequence[Source]) -> list[Translation]:
        hidden = virtual_files.hidden_in_roots(self._overrides, self._plan.overlay, self._text)
        # A -D flag is read before anything can be forbidden, and OpenMP selects by processor.
        flagged = _identifiers(map(os.fsencode, self._definitions))
        is_openmp = any(word.startswith("-fopenmp") for word in self._generic.arguments)
        defined = (
            None if is_openmp or flagged & {*_QUESTIONS} else frozenset(self._macros & flagged)
        )
        first = _CompileMode((), defined, hidden, self._precompiles)
        modes = cache(lambda variants: self._split(first._replace(variants=variants)))
        pending = [(mode, source) for source in sources for mode in modes(tuple(source.variants))]
        while pending:
            batches: dict[_CompileMode, list[Source]] = {}
            for mode, source in pending:
                batches.setdefault(mode, []).append(source)
            again = workers.each(lambda batch: self._attempt(*batch), batches.items())
            pending = [each for batch in again for each in batch]
        return self._with_misfits()

    def _split(self, mode: _CompileMode) -> list[_CompileMode]:
        """Group the variants by the values of the macros that the source is to see."""
        groups: dict[object, _CompileMode] = {}
        for variant in mode.variants:
            lines, is_exact = self._differences[str(variant)]
            defined = mode.defined if is_exact or not mode.defined else None
            key = variant if defined is None else tuple(map(lines.get, sorted(defined)))
            group = groups.get(key, mode._replace(variants=(), defined=defined))
            groups[key] = group._replace(variants=(*group.variants, variant))
        return list(groups.values())

    def _attempt(
        self, mode: _CompileMode, sources: list[Source]
    ) -> list[tuple[_CompileMode, Source]]:
        """Return the compiles that are to be tried in place of those that did not hold."""
        started, again = time.time_ns(), []
        for command, batch in self._batches(mode, sources).items():
            paths = [source.argument for source in batch]
            results: Sequence[tuple[bytes | str | None, CompileResult]]
            if mode.defined is None:
                arguments = command.front_end, paths, mode.variants[0], self._plan.toolchain
                results = workers.run(compile_untargeted, *arguments)
            else:
                results = [(c.bitcode, c) for c in workers.run(command.front_end.compile, paths)]
            for source, (module, compiled) in zip(batch, results, strict=True):
                read = [*self._read_by(command.front_end, source, compiled), *command.read]
                others = self._instead(mode, source, compiled, read, bool(command.since))
                if others:
                    again += [(other, source) for other in others]
                    continue
                served = source._replace(variants=list(mode.variants))
                said = compile_report.shortened(compiled.diagnostics)
                self._translated.append(
                    (mode, Translation(served, self._generic.level, module, said))
                )
                if module:
                    since = min(started, command.since or started)
                    searched = [*compiled.searched, *self._embed_folders()]
                    read = list(dict.fromkeys([*read, *self._named_files]))
                    self.inputs.append((source, Inputs(read, searched, since, self._definitions)))
        return again

    def _instead(
        self,
        mode: _CompileMode,
        source: Source,
        compiled: CompileResult,
        read: list[str],
        is_precompiled: bool,
    ) -> list[_CompileMode]:
        absolute = [os.path.normpath(self._folder / path) for path in read]
        beside = virtual_files.hidden_among(absolute, self._overrides, self._text)
        if more := {pair for pair in beside if pair[0] not in dict(mode.hidden)}:
            return [mode._replace(hidden=mode.hidden | more)]
        if compiled.bitcode:
            return []
        said = compiled.diagnostics
        if mode.defined is not None and (unseen := self._unseen(mode.defined, said, read)):
            return self._split(mode._replace(defined=mode.defined | unseen))
        if is_precompiled:
            return [mode._replace(precompiles=False)]  # Only the plain compile may refuse a source.
        if mode.defined is None:
            return []
        if _POISONED not in said and not _MAY_BE_ABOUT_THE_TARGET.search(said):
            # An ordinary slip is reported once, rather than met again for every variant.
            targeted = self._showing(mode.hidden).for_variant(mode.variants[-1])
            if workers.run(targeted.compile, [source.argument])[0].diagnostics == said:
                return []
        return self._split(mode._replace(defined=None))

    def _unseen(self, defined: frozenset[str], said: str, read: list[str]) -> set[str]:
        """The macros of the target that a compile failed for want of."""
        unseen = target_macros.questions_in(said, map(self._text, read)) - defined
        self._compilers.differences(self._generic, self._triple, unseen)
        if _POISONED in said and not any(question in said for question in _QUESTIONS):
            mentioned = self._macros & set().union(*map(self._identifiers_in, read))
            # A name that is in no file was formed by token pasting.
            unseen |= mentioned - defined or (set() if unseen else self._macros - defined)
        return unseen

    def _with_misfits(self) -> list[Translation]:
        @cache
        def views(mode: _CompileMode) -> tuple[PreprocessorView, dict[str, PreprocessorView]]:
            served = {variant.cpu for variant in mode.variants}
            others = (each for each in self._rivals if each.name not in served)
            return self._view(mode), {each.name: self._view(mode, each) for each in others}

        def compile_(view: PreprocessorView, batch: list[Source]) -> list[object]:
            results = workers.run(self._seeing(view).compile, [each.argument for each in batch])
            # Reading other files counts as a difference, so no further file has to be followed.
            return [(each.bitcode, self._plan.outside_scratch(each.read)) for each in results]

        translations = [made for _, made in self._translated]
        testing = {
            number: posing.Comparison(made.source, *views(mode))
            for number, (mode, made) in enumerate(self._translated)
            if made.module and mode.defined and mode.defined & self._naming
        }
        for at, names in zip(testing, posing.unlike([*testing.values()], compile_), strict=True):
            translations[at] = translations[at]._replace(misfits=names)
        return translations

    def _view(self, mode: _CompileMode, posing_as: Processor | None = None) -> PreprocessorView:
        assert mode.defined is not None
        lines = self._differences[str(mode.variants[0])].lines
        if posing_as:
            lines = {name: line for name, line in lines.items() if name not in self._naming}
            lines |= {name: f"#define {name} 1" for name in target_macros.naming(posing_as)}
        defined = {name: lines[name] for name in mode.defined if name in lines}
        forbidden = {*self._macros - mode.defined, *_QUESTIONS}
        return PreprocessorView(target_macros.prelude(defined, forbidden), mode.hidden)

    def _seeing(self, view: PreprocessorView) -> FrontEnd:
        return self._compilers.after(self._showing(view.hidden), view.prelude)

    def _showing(self, hidden: Hidden) -> FrontEnd:
        shown = virtual_files.arguments(self._plan.overlay, hidden, self._plan.scratch)
        return self._generic.adding(*shown)

    def _batches(
        self, mode: _CompileMode, sources: list[Source]
    ) -> dict[PrecompiledCommand, list[Source]]:
        if mode.defined is None:
            command = PrecompiledCommand(self._showing(mode.hidden).for_variant(mode.variants[0]))
        else:
            command = PrecompiledCommand(self._seeing(self._view(mode)))
        generic = self._generic
        if not mode.precompiles:
            return {command: sources}
        is_worth_it = len(sources) >= WORTH_PRECOMPILING
        if generic.language == "cl" and not generic.values_of("-imacros"):
            # An edit starts in the mode that sees no macro of a target, and mostly ends there.
            if mode.defined == frozenset() and not command.front_end.values_of("-ivfsoverlay"):
                command = self._compilers.with_kept_header(command, self._triple, is_worth_it)
            elif is_worth_it:
                command = self._compilers.with_default_header(command)
        if not is_worth_it or mode.defined is None or not precompiled.can_serve(generic):
            return {command: sources}
        batches: dict[PrecompiledCommand, list[Source]] = {}
        openings = [self._opening(source) for source in sources]
        for source, opening in zip(sources, openings, strict=True):
            is_common = opening and openings.count(opening) >= WORTH_PRECOMPILING
            own = self._compilers.through(command, *opening) if opening and is_common else command
            batches.setdefault(own, []).append(source)
        return batches

    def _opening(self, source: Source) -> tuple[str, str] | None:
        include = precompiled.opening_include(self._text(source.path))
        return (os.path.dirname(source.path), include) if include else None

    def _read_by(self, front_end: FrontEnd, source: Source, compiled: CompileResult) -> list[str]:
        read = compiled.read
        if not read and self._overrides:  # The missing file may be a generic header's wish.
            read = workers.run(front_end.run, ["-Eonly", "-MG", source.argument])[1][0].read
        return [source.path, *virtual_files.on_disk(self._plan.outside_scratch(read))]

    def _embed_folders(self) -> list[str]:
        words = self._generic.arguments
        return [word.partition("=")[2] for word in words if word.startswith("--embed-dir=")]


def _identifiers(texts: Iterable[bytes]) -> set[str]:
    return {word.decode() for text in texts for word in set(re.findall(rb"[A-Za-z_]\w*", text))}

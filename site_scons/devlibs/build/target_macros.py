"""Asking the compiler which of its predefined macros tell the variants apart.

`__has_builtin(x)` is treated as one more macro, whose value is asked for once a source needs it.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from devlibs.build.plan import Plan
from devlibs.build.stage import Stage
from devlibs.files import digest
from devlibs.llvm import clang, commands, programs, workers
from devlibs.llvm.clang import FrontEnd
from devlibs.targets import PROCESSORS, Processor, Variant

# Options that act only once the predefined macros are settled.
_AFTERWARDS = (
    *("-D", "-U", "-include", "-imacros", clang.DEFAULT_HEADER, "-I", "-iquote", "-isystem"),
    *("-idirafter", "-internal-isystem", "-internal-externc-isystem", "-ivfsoverlay"),
)
_ABOUT_MESSAGES_AND_PATHS = re.compile(r"-W|-f\w+-prefix-map=")
_DEFINITION = re.compile(r"^#define (\w+).*", re.M)

_OPERATORS = ("__has_builtin", "__has_constexpr_builtin")
_STANDS_FOR_A_QUESTION = re.compile(rf"\b__devlibs({'|'.join(_OPERATORS)})_(\w+)")
_SEEMS_A_QUESTION = re.compile(rb"has_builtin\s*\(\s*(__\w+)", re.I)


class MacroDifferences(NamedTuple):
    """How one variant's macros differ from those of a compile that names no processor."""

    lines: dict[str, str]  # by name: the directive that defines it, or nothing
    is_exact: bool  # False where the compiler lacks the processor, and another stood in


class PredefinedMacros(NamedTuple):
    compiler: str
    by_variant: dict[str, MacroDifferences]


class TargetMacros(Stage[PredefinedMacros]):
    """For one language, triple and set of flags."""

    def __init__(
        self, plan: Plan, front_end: FrontEnd, triple: str, questions: Collection[str]
    ) -> None:
        self._front_end, self._questions = front_end, "".join(map(_answering, sorted(questions)))
        self._variants = [variant for variant in plan.variants if variant.triple == triple]
        self._command = front_end.arguments[1:], front_end.language, self._questions
        super().__init__(
            plan, f".compiler/macros-{digest(repr(self._command))[:16]}", PredefinedMacros
        )

    def signature(self) -> object:
        return self._compiler, self._command, [(str(v), v.processor) for v in self._variants]

    @property
    def _compiler(self) -> str:
        return programs.identity(self._front_end.arguments[0])

    def _compute(self, previous: PredefinedMacros | None) -> PredefinedMacros:
        known = previous.by_variant if previous and previous.compiler == self._compiler else {}
        missing = [variant for variant in self._variants if str(variant) not in known]
        generic = workers.run(_predefined, self._front_end, "") if missing else None

        def differences(variant: Variant) -> MacroDifferences:
            assert generic
            for asked in (variant, *_stand_ins(variant)):
                targeted = self._front_end.for_variant(asked)
                if own := workers.run(_predefined, targeted, self._questions):
                    break
            lines = {n: (own or {}).get(n, "") for n, _ in generic.items() ^ (own or {}).items()}
            if asked != variant:
                lines |= dict.fromkeys(naming(variant.processor), "")
            return MacroDifferences(dict(sorted(lines.items())), asked == variant)

        found = zip(map(str, missing), workers.each(differences, missing), strict=True)
        return PredefinedMacros(self._compiler, dict(sorted((known | dict(found)).items())))


def naming(processor: Processor) -> set[str]:
    """The macros by which a source tests for a processor or its generation."""
    return {f"__{processor.name.replace('-', '_')}__", f"__{str(processor.generation).upper()}__"}


def essential(front_end: FrontEnd) -> FrontEnd:
    """The part of a command that can bear on the predefined macros, which many commands share."""
    words = front_end.without(*_AFTERWARDS).arguments
    return front_end._replace(
        arguments=tuple(word for word in words if not _ABOUT_MESSAGES_AND_PATHS.match(word))
    )


def prelude(defined: dict[str, str], forbidden: Iterable[str]) -> str:
    """Directives that set some macros, and make any mention of the others an error."""
    return "\n".join(
        [
            '#pragma clang diagnostic push\n#pragma clang diagnostic ignored "-Weverything"',
            *(f"#undef {name}\n{line}" for name, line in sorted(defined.items())),
            # With no such macro, this is an error in a directive and in code alike.
            *(f"#undef {name}\n#define {name}(x) __devlibs{name}_##x(int)" for name in _OPERATORS),
            f"#pragma clang poison {' '.join(sorted(forbidden))}",
            "#pragma clang diagnostic pop\n",
        ]
    )


def questions_in(diagnostics: str, texts: Iterable[bytes]) -> set[str]:
    """The macros for what a compile asked of `__has_builtin`, and is then likely to ask next."""
    if asked := {found[0] for found in _STANDS_FOR_A_QUESTION.finditer(diagnostics)}:
        names = (name.decode() for text in texts for name in _SEEMS_A_QUESTION.findall(text))
        asked.update(f"__devlibs__has_builtin_{name}" for name in names)
    return asked


def _answering(macro: str) -> str:
    (question,) = _STANDS_FOR_A_QUESTION.findall(macro)
    branches = "#if {1}({2})\n#define {0}(x) 1\n#else\n#define {0}(x) 0\n#endif\n"
    return branches.format(macro, *question)


def _stand_ins(variant: Variant) -> Iterator[Variant]:
    """Older processors, the nearest first. They show which macros there are to forbid."""
    for processor in reversed(PROCESSORS.values()):
        is_older = processor.isa_version <= variant.processor.isa_version
        if is_older and processor.triple == variant.triple:
            yield Variant(processor, processor.waves[0])


def _predefined(front_end: FrontEnd, text: str) -> dict[str, str] | None:
    """None where the compiler does not know the processor."""
    command = [*front_end.arguments, "-E", "-dM", "-x", front_end.language, "-"]
    done = commands.attempt(command, text.encode(), cwd=front_end.folder)
    if done.returncode and b"unknown target CPU" in done.stderr:
        return None
    if done.returncode:
        raise commands.failure("clang", done.returncode, done.stderr)
    return {found[1]: found[0] for found in _DEFINITION.finditer(done.stdout.decode())}

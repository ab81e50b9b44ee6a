"""The optimisation stage: LLVM's default pipeline, with points where users add their own passes."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from devlibs.errors import InputError, about, suggestion
from devlibs.llvm.engine import Engine, Machine, Tuning
from devlibs.llvm.hooks import FileFunction as FileFunction

POINTS = ("pipeline-start", "optimizer-early", "optimizer-last")
# Makes constants of the answers, wherever they flow, and removes the branches that they rule out.
FOLD = "always-inline,sroa,ipsccp,simplifycfg,dce,globaldce"
_SUSPENDED = "devlibs-optnone"

# LLVM passes as `opt -passes` names them, or a function from IR text to new text (None: unchanged).
Extension = str | Callable[[str], str | None]
Observer = Callable[[str, Engine], None]


def parse_extension(text: str) -> Extension:
    path, colon, name = text.rpartition(":")
    if colon and path.endswith(".py"):
        return FileFunction(path, name)
    return text


class Pipeline(NamedTuple):
    tuning: Tuning | None = Tuning()  # None skips LLVM's default pipeline.
    extensions: Mapping[str, Sequence[Extension]] = {}

    def checked(self) -> "Pipeline":
        if self.tuning and self.tuning.opt not in range(4):
            raise InputError(f"the optimisation level must be 0 to 3, not {self.tuning.opt!r}")
        for point in self.extensions.keys() - set(POINTS):
            hint = suggestion(point, POINTS) or f"; the points are {', '.join(POINTS)}"
            raise InputError(f"unknown extension point {point}{hint}")
        return self

    @property
    def level(self) -> int:
        return self.tuning.opt if self.tuning else 0

    def run(
        self,
        code: Engine,
        machine: Machine,
        allocates: bool,
        observe: Observer = lambda stage, code: None,
        after_default: Callable[[], None] = lambda: None,
    ) -> None:
        """Optimise and verify the module. `allocates` says that it may call an allocator."""
        from devlibs.llvm.ir.local_memory import lower_allocations  # Only workers read IR.

        def extend(point: str, built_in: Sequence[Extension] = ()) -> None:
            for extension in (*built_in, *self.extensions.get(point, ())):
                _apply(extension, code, machine, point)
                observe(f"{point} {name_of(extension)}", code)

        extend("pipeline-start")
        if allocates or self.extensions.get("optimizer-early"):
            fold(code, machine)
            observe("always-inline", code)
            extend("optimizer-early", [lower_allocations] if allocates else [])
        if self.tuning:
            code.optimise(self.tuning, machine)
            observe(f"default<O{self.tuning.opt}>", code)
        after_default()
        extend("optimizer-last")
        code.verify()


def name_of(extension: Extension) -> str:
    if isinstance(extension, str):
        return extension
    return getattr(extension, "name", None) or getattr(extension, "__name__", "function")


def _apply(extension: Extension, code: Engine, machine: Machine, point: str) -> None:
    if isinstance(extension, str):
        code.run(extension, machine)
    elif (edited := extension(code.text())) is not None:
        with about(f"what {name_of(extension)} returned at {point}"):
            if not isinstance(edited, str):
                raise InputError(f"is a {type(edited).__name__}, not IR text or None")
            code.replace(edited)
            code.verify()


def fold(
    code: Engine,
    machine: Machine,
    passes: str = FOLD,
    text: str | None = None,
    spared: Collection[str] = (),
) -> None:
    """Run the folding passes, even on optnone functions unless they are `spared`.

    `text` is the module's, if at hand.
    """
    text = text or code.text()
    if " optnone" in text:
        code.replace(_swapped(text, ("optnone", None), (_SUSPENDED, ""), spared))
    code.run(passes, machine)
    if " optnone" in text:
        code.replace(_swapped(code.text(), (_SUSPENDED, ""), ("optnone", None), spared))


def _swapped(
    text: str, old: tuple[str, str | None], new: tuple[str, str | None], spared: Collection[str]
) -> str:
    from devlibs.llvm.ir.module import Module
    from devlibs.llvm.ir.syntax import Attributes

    def swap(attributes: Attributes) -> None:
        if old[0] in attributes:
            del attributes[old[0]]
            attributes[new[0]] = new[1]

    module = Module.parse(text)
    module.edit_attributes(swap, [f for f in module.functions() if f.name not in spared])
    return str(module)

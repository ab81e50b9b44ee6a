"""env.DeviceKernel."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from devlibs.files import write_atomically
from devlibs.link.request import output_for
from devlibs.llvm.pipeline import FileFunction, parse_extension
from devlibs.store import search
from devlibs.tool import nodes
from devlibs.tool.generated import GeneratedFiles
from devlibs.tool.libraries import Libraries, folder_of

if TYPE_CHECKING:
    from devlibs.tool.kernel_stage import KernelStage


def device_kernel(
    env: Any, target: Any, source: Any, libraries: Sequence[Any], **options: Any
) -> list[Any]:
    """Link sources against what `DeviceLibraries` returned. The options are `Multilib.link`'s."""
    return [_Kernel(env, target, source, libraries, options).node]


class _Kernel(nodes.Work):
    def __init__(
        self, env: Any, target: Any, source: Any, libraries: Sequence[Any], options: dict[str, Any]
    ) -> None:
        listed = env.Flatten(libraries)
        self._first_set = Libraries.behind(env, listed)
        self._sets = [nodes.entry(env, each) for each in listed]
        self._inputs = [nodes.entry(env, each) for each in env.Flatten(source)]
        self._named = [env.Dir("."), *self._inputs]
        node = nodes.entry(env, env.Flatten(target)[0])
        flags = options.get("flags", ())
        words = env.Flatten(flags.split() if isinstance(flags, str) else flags)
        steps = {
            point: [self._step(env, step) for step in env.Flatten(added)]
            for point, added in (options.get("extensions") or {}).items()
        }
        self._options = {"emit": output_for(node.name), **options, "extensions": steps}
        self._options["flags"] = [env.subst(str(word), raw=1) for word in words]
        for name in ("mcpu", "wave", "mattr"):
            if isinstance(options.get(name), str):
                self._options[name] = env.subst(options[name])
        super().__init__(
            env, node, [*(n for n in self._sets if n.has_explicit_builder()), *self._inputs]
        )

    @staticmethod
    def _step(env: Any, step: Any) -> Any:
        """The file of a hook is relative to the SConscript."""
        hook = parse_extension(step) if isinstance(step, str) else None
        if not isinstance(hook, FileFunction):
            return step
        return f"{nodes.source_path(nodes.entry(env, hook.path))}:{hook.name}"

    @cached_property
    def _generated(self) -> GeneratedFiles:
        return GeneratedFiles(self.env, self.node, self._named)

    @cached_property
    def _stage(self) -> "KernelStage":
        from devlibs.tool.kernel_stage import KernelStage  # Loading the linker slows a null build.

        first, env = self._first_set, self.env
        planned = replace(
            first.plan,
            project=replace(first.plan.project, overlay=self._generated.overlay),
            cache=nodes.cache_of(env, first.cache),
            declared_inputs=self.declared_inputs(),
            announce=self._announce,
        )
        # SCons signs a function by its code, where repr would give its address.
        steps = env.Flatten(list(self._options["extensions"].values()))
        functions = [env.Action(step).get_contents([], [], env) for step in steps if callable(step)]
        builds = [*map(folder_of, self._sets), *first.plan.dist]
        if not first.plan.dist and any(each.borrowed for each in first.plan.project.libraries):
            builds += search.roots(None)  # Where the build found what it needs.
        return KernelStage(
            planned, self.node.path, self._top, self._paths, builds, self._options, functions
        )

    @property
    def _top(self) -> Path:
        return Path(self.env.Dir("#").abspath)

    @property
    def _paths(self) -> list[Path]:
        return [nodes.source_path(each) for each in self._inputs]

    def generated_inputs(self) -> list[Any]:
        for name in ("_generated", "_stage"):
            self.__dict__.pop(name, None)
        steps = self.env.Flatten(list(self._options["extensions"].values()))
        hooks = (step.rpartition(":")[0] for step in steps if isinstance(step, str))
        found = self._generated.included(self._paths, self._options["flags"], self._top)
        return [*found, *self._generated.at(hooks)]

    def pending(self) -> list[str]:
        path = Path(self.node.abspath)
        if self._stage.is_current() and path.is_file() and self._stage.wrote(path.read_bytes()):
            self._generated.refuse_unordered(self._stage.evidence().dependencies, self._top)
            return []
        return [self.line("$DEVLIBSKERNELCOMSTR")]

    def make(self) -> None:
        nodes.start_workers(self._stage.plan.scratch)
        write_atomically(Path(self.node.abspath), self._stage.result().code)
        self._generated.refuse_unordered(self._stage.evidence().dependencies, self._top)
        if self._stage.plan.cache and self._stage.plan.cache.takes_old_results:
            self._stage.share()

    def _announce(self, stage: object, is_retrieved: bool) -> None:
        retrieved = f"Retrieved `{self.node}' from cache"
        self.say(retrieved if is_retrieved else self.line("$DEVLIBSKERNELCOMSTR"))

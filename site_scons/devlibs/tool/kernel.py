"""env.DeviceKernel."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from devlibs.build.headers import Scanner
from devlibs.build.sources import Source
from devlibs.files import write_atomically
from devlibs.link.request import output_for
from devlibs.llvm.pipeline import FileFunction, parse_extension
from devlibs.multilib import Multilib
from devlibs.tool import nodes


def device_kernel(
    env: Any, target: Any, source: Any, libraries: Sequence[Any], **options: Any
) -> list[Any]:
    """Link sources against what `DeviceLibraries` returned. The options are `Multilib.link`'s."""
    planned = nodes.plan_of(env, libraries)
    toolchain = planned.toolchain
    node = env.File(target)
    inputs = env.arg2nodes(source, env.fs.File)
    options = {"emit": output_for(node.name)} | options
    flags = options.get("flags", ())
    flags = tuple(flags.split() if isinstance(flags, str) else flags)

    def paths() -> list[Path]:
        return [Path((i if i.has_builder() else i.srcnode().rfile()).abspath) for i in inputs]

    def link() -> None:
        # With the build's own LLVM, so that the signature covers what makes the result.
        multilib = Multilib(
            planned.out, llvm=toolchain.prefix, clang=toolchain.clang, system_llvm=False
        )
        write_atomically(Path(node.abspath), multilib.link(paths(), **options))

    def headers() -> list[str]:
        # The libraries' own headers count through the index, which holds their digests.
        scanner = Scanner(Path(env.Dir("#").abspath))
        sources = (Source(str(path), "", flags, [], False) for path in paths() if path.exists())
        return [header for each in sources for header in scanner.headers(each)]

    extensions = env.Flatten(list(options.get("extensions", {}).values()))
    parsed = [parse_extension(e) if isinstance(e, str) else e for e in extensions]
    scripts = [nodes.file(env, e.path) for e in parsed if isinstance(e, FileFunction)]
    # SCons signs a function by its code, where repr would give its address.
    steps = [
        e if isinstance(e, str) else env.Action(e).get_contents([], [], env) for e in extensions
    ]
    settings = {
        name: value for name, value in options.items() if name not in ("extensions", "on_stage")
    }
    compiles = any(Source(each.name, "", (), [], False).language for each in inputs)
    with nodes.refusing():
        tools = planned.identity, compiles and toolchain.compiler().identity
    linked = nodes.command(
        env,
        node,
        [*inputs, *scripts, *env.Flatten(libraries)],
        link,
        signature=(tools, sorted(settings.items()), list(options.get("extensions", ())), steps),
        announcement="$DEVLIBSKERNELCOMSTR",
        headers=headers,
    )
    return [linked]

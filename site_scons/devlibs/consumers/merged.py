"""Several libraries as one bitcode file, for tools that take only one. It is kept in the cache."""

from collections.abc import Sequence
from pathlib import Path

from devlibs.consumers import layout
from devlibs.errors import DevlibsError, about, describe, some
from devlibs.files import digest
from devlibs.llvm import workers
from devlibs.llvm.engine import LinkInput
from devlibs.llvm.ir import shipping
from devlibs.llvm.ir.module import Module
from devlibs.llvm.toolchain import Toolchain
from devlibs.store import ledger, user_cache
from devlibs.store.catalogue import Selection
from devlibs.store.folders import held
from devlibs.store.link_order import ChosenLibrary
from devlibs.store.storage import File
from devlibs.version import __version__


def file(
    chosen: Selection, libraries: Sequence[ChosenLibrary], version: int | None, tools: Toolchain
) -> Path:
    """It is made once, checked at each use, and made again if it is not whole."""
    paths = layout.in_each_set(chosen, layout.GUARD_BITCODE)
    paths += layout.for_bitcode_link(libraries, version)
    paths += layout.target_guards(libraries).values()
    having = {manifest.directory: manifest for manifest in chosen.manifests}
    inputs = [having[path.parent].files[path.name] for path in paths]
    key = digest(
        " ".join([__version__, tools.identity, str(layout.names_a_family(chosen)), *inputs])
    )[:24]
    folder, name = user_cache.folder("consumers"), f"{key}.bc"
    if (kept := ledger.Ledger(folder, ".")).is_intact(key):
        return folder / name
    exports = {each.bitcode: list(each.contents().exports) for each in libraries}
    parts = [LinkInput(having[p.parent].checked(p.name), exports.get(p, [])) for p in paths]
    with about(some(libraries)):
        merged = workers.run(_merge, parts, layout.names_a_family(chosen), tools)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with held(folder):
            kept.put(ledger.Part(key, {name: File.of(merged)}))
    except OSError as error:
        raise DevlibsError(
            f"cannot keep a merged copy of {some(libraries)} ({describe(error)}); "
            "set DEVLIBS_CACHE to a folder that you can write"
        ) from None
    return folder / name


def _merge(parts: list[LinkInput], names_a_family: bool, toolchain: Toolchain) -> bytes:
    code = toolchain.load_input(parts[0].bitcode)
    code.merge([part for part in parts if part.names])
    code.link([part for part in parts[1:] if not part.names])
    if names_a_family:
        shipping.remove_targets(module := Module.parse(code.text()))
        code.replace(str(module))
    return code.bitcode()

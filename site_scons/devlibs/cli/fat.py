"""devlibs fat."""

import argparse

from devlibs.cli import options
from devlibs.errors import some
from devlibs.store import search
from devlibs.store.catalogue import Catalogue
from devlibs.targets.controls import CODE_OBJECT_VERSIONS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        metavar="DIR",
        type=options.absolute,
        required=True,
        help="where to write libdevlibs-wave32.a and libdevlibs-wave64.a",
    )
    options.add_narrowing(
        parser,
        "the wave size (default: each processor's own)",
        "only this library and those that it needs",
    )
    parser.add_argument(
        "--code-object-version", type=int, choices=CODE_OBJECT_VERSIONS, help="the kernels' version"
    )
    parser.add_argument("--host", metavar="TRIPLE", help="the program's host (default: this one)")
    options.add_llvm(parser)
    options.add_clang(parser)


def run(arguments: argparse.Namespace) -> None:
    from devlibs.consumers import clang, fat
    from devlibs.llvm.toolchain import Toolchain
    from devlibs.store import checksummed

    parts = fat.choose(
        Catalogue(search.roots(arguments.dist)),
        arguments.targets,
        arguments.wave,
        arguments.sets,
        arguments.libraries,
    )
    toolchain, version = Toolchain(arguments.llvm, arguments.clang), arguments.code_object_version
    by_name: dict[str, list[fat.FatPart]] = {}
    for part in sorted(parts, key=lambda part: part.variant.wave):
        by_name.setdefault(f"libdevlibs-wave{part.variant.wave}.a", []).append(part)
    archives = {}
    for name, sized in by_name.items():
        images = b"".join(fat.images(each, bool(arguments.libraries), version) for each in sized)
        archives[name] = fat.archive_of(images, toolchain, arguments.host)
    checksummed.write(archives, arguments.out, fat.is_fat)
    for name, sized in by_name.items():
        print(f"{arguments.out / name}: {some(map(str, sized))}")
        needed = {p.triple: words for p in sized if (words := clang.wave_for_lld(p.variant))}
        if needed:
            print("link it with", *clang.for_offload_link(needed, max(needed.values())))

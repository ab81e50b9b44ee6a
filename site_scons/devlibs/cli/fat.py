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
    from devlibs.files import write_atomically
    from devlibs.llvm.toolchain import Toolchain

    chosen = fat.choose(
        Catalogue(search.roots(arguments.dist)),
        arguments.targets,
        arguments.wave,
        arguments.sets,
        arguments.libraries,
    )
    for wave in sorted({each.wave for each in chosen}):
        sized = [each for each in chosen if each.wave == wave]
        version = arguments.code_object_version
        images = b"".join(fat.images(each, bool(arguments.libraries), version) for each in sized)
        data = fat.archive_of(images, Toolchain(arguments.llvm, arguments.clang), arguments.host)
        write_atomically(path := arguments.out / f"libdevlibs-wave{wave}.a", data)
        print(f"{path}: {some(fat.variant_for(each).target_id for each in sized)}")
        if needed := max(clang.wave_for_offload_link(each.request) for each in sized):
            print(f"link it with {' '.join(needed)}")

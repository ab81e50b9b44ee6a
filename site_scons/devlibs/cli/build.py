"""devlibs build."""

import argparse
from pathlib import Path

from devlibs.cli import engine_options, options
from devlibs.errors import ConfigError, counted
from devlibs.targets.presets import PRESETS

_CONFIG = "variants.yaml"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "project",
        metavar="PROJECT",
        nargs="?",
        type=options.absolute,
        help="a folder with variants.yaml and libs/ (default: this one, else the bundled project)",
    )
    add(
        "--out",
        metavar="DIR",
        type=options.absolute,
        help="where to write (default: dist, in PROJECT)",
    )
    options.add_targets(parser)
    add("--preset", choices=PRESETS, help="build this matrix in place of the project's")
    add(
        "--from-rocm",
        metavar="DIR",
        type=options.absolute,
        help="specialise an installed ROCm's bitcode",
    )
    add(
        "--dist",
        metavar="DIR",
        type=options.absolute,
        action="append",
        default=[],
        help="a build or prefix with sets that the project needs; may be repeated",
    )
    engine_options.add(parser)
    options.add_clang(parser)
    options.add_jobs(parser)
    add(
        "--build-dir",
        metavar="DIR",
        type=options.absolute,
        help="for intermediate files (default: OUT.build)",
    )
    add(
        "--cache",
        metavar="DIR",
        type=options.absolute,
        help="keep results here too, for other checkouts to use",
    )
    add(
        "--compile-commands", action="store_true", help="write compile_commands.json in the project"
    )


def run(arguments: argparse.Namespace) -> None:
    from devlibs.build import compile_commands
    from devlibs.build.cache import Cache
    from devlibs.build.plan import Request, plan
    from devlibs.build.run import Build
    from devlibs.llvm import workers
    from devlibs.llvm.toolchain import Toolchain
    from devlibs.progress import Progress

    config = _config(arguments)
    home = config.parent if config else Path.cwd()
    request = Request(
        arguments.out or home / "dist",
        config,
        arguments.targets,
        arguments.preset,
        arguments.from_rocm,
        Toolchain.find(arguments.llvm, arguments.clang, arguments.system_llvm),
        arguments.build_dir,
        Cache(arguments.cache) if arguments.cache else None,
        tuple(arguments.dist),
    )
    planned = plan(request, progress := Progress())
    workers.configure(arguments.jobs or workers.all_cores(), planned.scratch, may_fork=True)
    workers.prepare(planned.toolchain.start)
    build = Build(planned)
    try:
        with engine_options.explained(arguments, planned.toolchain.engine):
            if arguments.compile_commands:
                compile_commands.write(build, home / "compile_commands.json")
            build.run()
    finally:
        progress.close()
    variants = counted(len(planned.variants), "variant")
    print(build.summary or f"nothing to do: {planned.out} is up to date ({variants})")


def _config(arguments: argparse.Namespace) -> Path | None:
    project: Path | None = arguments.project
    if project:
        return project if project.is_file() else project / _CONFIG
    if arguments.from_rocm:
        return None
    if Path("variants.yml").exists() and not Path(_CONFIG).exists():
        raise ConfigError(f"variants.yml would be ignored; name it {_CONFIG}")
    is_project = Path(_CONFIG).exists() or any(Path().glob("libs/*/library.y*ml"))
    return Path.cwd() / _CONFIG if is_project else None

"""Compiling the inputs that are source files."""

import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from devlibs.errors import BuildError, LinkError
from devlibs.files import read_input
from devlibs.link import kernels
from devlibs.link.job import Input, LinkJob
from devlibs.link.kernels import InputModule
from devlibs.llvm import clang, worker
from devlibs.llvm.clang import CompileResult, FrontEnd
from devlibs.llvm.toolchain import Compiler
from devlibs.store.catalogue import Selection
from devlibs.targets import Variant
from devlibs.targets.features import parse_features

_LANGUAGES = clang.LANGUAGES | {".cu": "cuda"}
_KEYWORDS = ("device", "host", "global", "shared", "constant")
_SDK_FLAGS = ("--rocm-path", "--hip-path", "--cuda-path")
# clang only parses here, so what these ask of its optimiser or back end would not happen.
_LOST_FLAGS = {
    ("-mcpu=", "-march=", "--offload-arch=", "--cuda-gpu-arch="): "use --mcpu",
    ("-mllvm", "-fpass-plugin"): "use --passes, or compile to bitcode with clang first",
    (
        *("--coverage", "-fcs-profile-generate", "-fprofile-arcs", "-fprofile-generate"),
        *("-fprofile-instr-generate", "-fprofile-sample-use", "-fsanitize-coverage"),
    ): "compile to bitcode with clang first",
}


def compiled(given: Input, job: LinkJob, selection: Selection) -> InputModule:
    path, variant = given.content, selection.request
    assert isinstance(path, Path)
    read_input(path)  # For the same refusals as any other input.
    _refuse_lost_flags(job.flags)
    language = _LANGUAGES[path.suffix]
    states_version = any(flag.startswith("-mcode-object-version=") for flag in job.flags)
    flags = [
        f"-O{job.pipeline.level}",
        *(f"-I{folder}" for folder in selection.include_folders),
        *(() if states_version else clang.OPEN_VERSION),
        *job.flags,
    ]

    def attempt(with_sdk: bool) -> CompileResult:
        driver = _driver(job.toolchain.compiler(), language, variant, flags, with_sdk)
        # A response or configuration file may have been edited since the last link.
        reads_files = any(flag.startswith(("@", "--config")) for flag in flags)
        expand = _expanded.__wrapped__ if reads_files else _expanded
        front_end = expand(tuple(driver), Path.cwd(), os.stat(driver[0]).st_ctime_ns)
        features = parse_features(job.mattr or "").others
        front_end = front_end.for_variant(variant).adding(
            *(word for feature in features for word in ("-target-feature", feature))
        )
        (made,) = front_end.compile([clang.as_argument(str(path))])
        if job.reports_reads:
            worker.ask("read", made.read, made.searched, None)
        return made

    names_sdk = any(flag.startswith(_SDK_FLAGS) for flag in flags)
    made, hint = attempt(names_sdk), ""
    if not made.bitcode and not names_sdk and language in ("hip", "cuda"):
        # The vendor's headers take seconds to parse, so only a source that needs them gets them.
        try:
            made = attempt(True)
        except BuildError:
            option = "--rocm-path" if language == "hip" else "--cuda-path"
            hint = (
                f"\nclang found no {language.upper()} headers; name them with --cflag={option}=DIR"
            )
    if not made.bitcode:
        raise LinkError(f"{given.name} does not compile for {variant}:\n{made.diagnostics}{hint}")
    (kernel,) = kernels.read(given.name, made.bitcode, job.toolchain, variant)
    return kernel


@lru_cache(64)
def _expanded(driver: tuple[str, ...], folder: Path, compiler_changed: int) -> FrontEnd:
    return FrontEnd.expand(driver, folder)


def _refuse_lost_flags(flags: Sequence[str]) -> None:
    for starts, instead in _LOST_FLAGS.items():
        for flag in (flag for flag in flags if flag.startswith(starts)):
            raise LinkError(f"{flag} would not reach the code of a link; {instead}")


def _driver(
    compiler: Compiler, language: str, variant: Variant, flags: list[str], with_sdk: bool
) -> list[str]:
    # Otherwise clang only warns that it ignores a sanitizer which the processor cannot have.
    flags = ["-Werror=option-ignored", *flags]
    if language not in ("hip", "cuda"):
        if any(flag.startswith("-fsanitize") for flag in flags):
            flags.append(f"{variant.architecture.cpu_option}={variant.target_id}")
        return clang.driver_command(compiler, language, variant.triple, flags)
    if language != variant.architecture.offload_language:
        raise LinkError(f"{language.upper()} sources cannot be compiled for {variant.cpu}")
    command = [*compiler.driver, "-nogpulib", "-fomit-frame-pointer", "--offload-device-only"]
    command += [f"--offload-arch={variant.processor.like or variant.target_id}", "-fgpu-rdc"]
    if not with_sdk:
        command += ["-nogpuinc", "-nostdlibinc"]
        command += [f"-D__{word}__=__attribute__(({word}))" for word in _KEYWORDS]
    command += ["-fuse-cuid=none", "-Wno-unknown-cuda-version", "-fno-color-diagnostics"]
    return [*command, *flags, "-emit-llvm", "-c", "-x", language]

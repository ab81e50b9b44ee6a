"""NVIDIA's assembler and libdevice, from its Python packages."""

import shutil
from importlib.metadata import files

from support import run


def shipped(package, name):
    (path,) = (file.locate() for file in files(package) if file.name == name)
    return path


def libdevice():
    return shipped("nvidia-nvvm", "libdevice.10.bc")


def assembled(ptx, cpu, folder, *flags):
    """The cubin that ptxas makes, with any warning an error."""
    source, cubin = folder / "kernel.ptx", folder / "kernel.cubin"
    source.write_bytes(ptx)
    run(
        shipped("nvidia-cuda-nvcc", "ptxas"), f"-arch={cpu}", "-Werror", *flags, source, "-o", cubin
    )
    return cubin.read_bytes()


def cuda_headers(folder):
    """A folder that clang takes for a CUDA toolkit, with the real headers and no libdevice."""
    root = folder / "cuda"
    for empty in ("bin", "lib64", "nvvm/libdevice"):
        (root / empty).mkdir(parents=True)
    shutil.copytree(shipped("nvidia-cuda-runtime", "cuda_runtime.h").parent, root / "include")
    (root / "include/curand_mtgp32_kernel.h").touch()  # clang includes it, and needs nothing in it.
    return root

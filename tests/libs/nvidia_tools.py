"""NVIDIA's assembler and libdevice, from its Python packages."""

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

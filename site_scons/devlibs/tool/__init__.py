"""The SCons tool, and the only package that imports SCons.

env = Environment(tools=[tool.generate])
built = env.DeviceLibraries("dist", "variants.yaml")
env.DeviceKernel("saxpy.hsaco", "saxpy.c", libraries=built, mcpu="gfx1100", wave=64)
env.DeviceInstall(built, prefix="/usr/local")
env.DevicePackages("packages", built, format="deb", split=True)
"""

from typing import Any

from devlibs.tool.arguments import arguments
from devlibs.tool.declarations import device_library
from devlibs.tool.kernel import device_kernel
from devlibs.tool.libraries import device_libraries
from devlibs.tool.packaging import device_install, device_packages

__all__ = ["arguments", "exists", "generate"]


def generate(env: Any) -> None:
    env.SetDefault(
        DEVLIBSCOMPILECOMSTR="Compiling $DEVLIBS_SUBJECT",
        DEVLIBSLIBRARYCOMSTR="Linking $DEVLIBS_SUBJECT",
        DEVLIBSOUTPUTCOMSTR="Writing $DEVLIBS_SUBJECT",
        DEVLIBSKERNELCOMSTR="Linking $TARGET",
    )
    env.AddMethod(device_library, "DeviceLibrary")
    env.AddMethod(device_libraries, "DeviceLibraries")
    env.AddMethod(device_kernel, "DeviceKernel")
    env.AddMethod(device_install, "DeviceInstall")
    env.AddMethod(device_packages, "DevicePackages")


def exists(env: Any) -> bool:
    return True

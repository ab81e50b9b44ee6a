"""`scons [targets=gfx1100,gfx90a]` builds libs/ into dist/. Also: scons install, scons package."""

from devlibs import tool

DefaultEnvironment(tools=[])
SConsignFile("dist.build/sconsign")
env = Environment(tools=[tool.generate])
built = env.DeviceLibraries("dist", "variants.yaml", **tool.arguments(ARGUMENTS))
env.DeviceInstall(built, **tool.arguments(ARGUMENTS, "install"))
env.DevicePackages("packages", built, **tool.arguments(ARGUMENTS, "package"))
Default(built)

"""`scons [targets=gfx1100,gfx90a]` builds libs/ into dist/."""

from devlibs import tool

DefaultEnvironment(tools=[])
SConsignFile("dist.build/sconsign")
env = Environment(tools=[tool.generate])
built = env.DeviceLibraries("dist", "variants.yaml", **tool.arguments(ARGUMENTS))
Default(built)

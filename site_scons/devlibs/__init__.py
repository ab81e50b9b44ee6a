"""A multilib build system for GPU device libraries: one build per processor and wave size."""

from devlibs.errors import (
    BuildError,
    ConfigError,
    DevlibsError,
    InputError,
    LinkError,
    LLVMError,
    SelectionError,
    TargetError,
    ToolError,
)
from devlibs.multilib import Multilib
from devlibs.store.catalogue import Selection
from devlibs.version import __version__

__all__ = [
    "BuildError",
    "ConfigError",
    "DevlibsError",
    "InputError",
    "LLVMError",
    "LinkError",
    "Multilib",
    "Selection",
    "SelectionError",
    "TargetError",
    "ToolError",
    "__version__",
]

"""A multilib build system for GPU device libraries: one build per processor and wave size."""

from typing import TYPE_CHECKING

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
from devlibs.version import __version__

if TYPE_CHECKING:
    from devlibs.multilib import Multilib
    from devlibs.store.catalogue import Selection
else:

    def __getattr__(name: str) -> object:
        """Every command and every worker imports this package, and few of them need these."""
        if name not in ("Multilib", "Selection"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from devlibs import multilib

        return getattr(multilib, name)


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

"""The release number, which the package metadata reads too."""

__version__ = "0.3.0"

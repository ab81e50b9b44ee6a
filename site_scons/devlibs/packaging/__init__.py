"""Installing a build, and making packages of it."""

from devlibs.version import __version__

FORMATS = ("tar", "deb", "wheel")
# What `package` assumes unless it is told otherwise.
DEFAULTS = {
    "name": "devlibs-data",
    "version": __version__,
    "maintainer": "unspecified",
    "prefix": "/usr",
    "libdir": "lib",
}

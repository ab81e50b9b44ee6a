"""Installing a build, and making packages of it."""

FORMATS = ("tar", "deb", "wheel")
# What `package` assumes unless it is told otherwise. What is empty comes from the set.
DEFAULTS = {"name": "", "version": "", "maintainer": "", "prefix": "/usr", "libdir": "lib"}

"""From a kernel and a variant to a code object."""

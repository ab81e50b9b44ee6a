"""`python -m devlibs`."""

import sys

from devlibs.cli import main

sys.exit(main())

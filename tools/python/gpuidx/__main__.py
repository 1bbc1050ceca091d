"""`python -m gpuidx` is the gpuidx command, for where that is not on the PATH."""

import os
import sys

from gpuidx import prefix

if __name__ == "__main__":
    os.execv(prefix() / "bin/gpuidx", ["gpuidx", *sys.argv[1:]])

"""`python -m gcnsim` is the gcnsim program that came with the package."""

import os
import sys

from ._program import PROGRAM

os.execv(PROGRAM, [PROGRAM, *sys.argv[1:]])

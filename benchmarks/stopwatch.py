"""Prints a command's wall seconds and peak megabytes. It is small, since a child's peak starts at its parent's."""

import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    began = time.perf_counter()
    subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=False)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(time.perf_counter() - began, peak / (1e6 if sys.platform == "darwin" else 1e3))

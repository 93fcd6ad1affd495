#!/usr/bin/env python3
"""What the OpenMP preload library adds to a region and to a barrier, under each runtime.

Runs with and without it take turns in random order, and the median of their differences is
reported with its 95 % interval. Exits with 1 if a region costs more than the target.
"""

import argparse
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

TARGET_US = 0.3
SOURCE = Path(__file__).resolve().parents[1] / "programs" / "regions_cost.c"


def run(program, changes):
    environment = {**os.environ, "OMP_PROC_BIND": "true", **changes}
    output = subprocess.run([program], env=environment, check=True, capture_output=True).stdout
    return [float(word) for word in output.split()]


def measure(program, preload, rounds):
    pairs = []
    for _ in range(rounds):
        order = random.sample([False, True], 2)
        times = {loaded: run(program, preload if loaded else {}) for loaded in order}
        pairs.append((times[False], times[True]))
    return pairs


def report(label, pairs, column):
    added = sorted(loaded[column] - plain[column] for plain, loaded in pairs)
    rank = max(0, math.floor((len(added) - 1.96 * math.sqrt(len(added))) / 2) - 1)
    base = statistics.median(plain[column] for plain, _ in pairs)
    median = statistics.median(added)
    print(f"{label:18} {base:5.2f} us alone, {median:+.2f} us "
          f"({added[rank]:+.2f} to {added[-1 - rank]:+.2f})")
    return median


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build directory")
    parser.add_argument("--compilers", nargs="+", default=["gcc", "clang-19"])
    parser.add_argument("--rounds", type=int, default=150)
    options = parser.parse_args()
    library = options.build.resolve() / "advisor" / "probe" / "libov-openmp.so"
    if not library.exists():
        parser.error(f"{library} is missing: build the project first")
    worst = -math.inf
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch) / "program"
        preload = {"LD_PRELOAD": str(library), "OVADVISE_REGIONS": scratch}
        for compiler in options.compilers:
            subprocess.run([compiler, "-O2", "-fopenmp", SOURCE, "-o", program], check=True)
            pairs = measure(program, preload, options.rounds)
            worst = max(worst, report(f"{compiler} region", pairs, 0))
            report(f"{compiler} barrier", pairs, 1)
    return int(worst > TARGET_US)


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Sets the advice for each program that has a rewrite in rewrites/ beside that rewrite.

Usage: patches.py OVADVISE [--budget TIME] [PROGRAM...]

Each program gets a study from an empty knowledge base, and its patch is applied. The rewrite is
built by the advised command and by each compiler with REWRITE_FLAGS, and its fastest build counts.
"""
import argparse
import json
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
REWRITE_FLAGS = "-O3 -march=native -fno-math-errno -fopenmp"
ROUNDS = 9


def shell(command: str, directory: Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, shell=True, check=True, cwd=directory, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def folder_with(source: Path, directory: Path) -> Path:
    directory.mkdir()
    shutil.copy(source, directory)
    return directory


def measure(ovadvise: str, budget: str, rewrite: Path, scratch: Path) -> None:
    own = folder_with(HERE.parent / "programs" / rewrite.name, scratch / "advised")
    tool = [ovadvise, "--db", str(scratch / "base.sqlite")]
    study = json.loads(subprocess.run(
        [*tool, rewrite.name, "--budget", budget, "--format", "json"],
        cwd=own, check=True, capture_output=True).stdout)
    advice = study["recommendation"]
    if advice["variant"]["patch"]:
        subprocess.run([*tool, "apply"], cwd=own, check=True, stdout=subprocess.DEVNULL)
    shell(advice["build_command"], own)
    builds = [advice["build_command"]] + [
        f"{used['compiler']} {REWRITE_FLAGS} {rewrite.name} -o {rewrite.stem} -lm"
        for used in study["compilers"]]
    times: dict[Path, list[float]] = {own: []}
    for number, build in enumerate(builds):
        folder = folder_with(rewrite, scratch / str(number))
        shell(build, folder)
        times[folder] = []
    for _ in range(ROUNDS):
        for folder in random.sample(list(times), len(times)):
            times[folder].append(shell(advice["run_command"], folder))
    advised, *rewrites = (statistics.median(seconds) for seconds in times.values())
    print(f"{rewrite.name}: {advice['label']}; speedup {advice['speedup']}; "
          f"{100 * min(rewrites) / advised:.0f} % of the rewrite's speed")
    for finding in study["findings"]:
        print(f"  {finding['rule']}: {finding['status']} {finding['speedup']}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ovadvise")
    parser.add_argument("--budget", default="2m")
    parser.add_argument("programs", nargs="*")
    options = parser.parse_intermixed_args()
    for rewrite in sorted((HERE / "rewrites").glob("*.c")):
        if not options.programs or rewrite.stem in options.programs:
            with tempfile.TemporaryDirectory() as scratch:
                measure(str(Path(options.ovadvise).resolve()), options.budget, rewrite,
                        Path(scratch))


if __name__ == "__main__":
    main()

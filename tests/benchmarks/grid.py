#!/usr/bin/env python3
"""Sets the main command beside -O3 -march=native and beside an exhaustive grid of flags.

Usage: grid.py OVADVISE [--list FILE] [--json FILE] [NAME...]

The grid is {-O2, -O3} x five vector widths x {plain, -flto}, all with -march=native -ffast-math,
under each compiler, with five runs of each. ovadvise then gets a fifth of the time that the grid
took, with an empty knowledge base, and a tenth with one that holds that first study. All winners
are built by their own commands and timed again together, in shuffled rounds.

programs.ini describes the format of a list.
"""
import argparse
import configparser
import itertools
import json
import math
import os
import random
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

GRID_RUNS = 5
ROUNDS = 15
SHARES = {"cold": 1 / 5, "warm": 1 / 10}
THREADS = len(os.sched_getaffinity(0))
WIDTHS = ["", "-mprefer-vector-width=512", "-mprefer-vector-width=256",
          "-mprefer-vector-width=128", "-fno-tree-vectorize -fno-tree-slp-vectorize"]
Json = dict[str, Any]


@dataclass
class Program:
    name: str
    directory: Path
    sources: str
    cflags: str
    arguments: str
    launcher: str
    exit_code: int
    compilers: list[str]

    def options(self) -> list[str]:
        launcher = ["--launcher", self.launcher] if self.launcher else []
        return [*self.sources.split(), f"--cflags={self.cflags}", *launcher, "--format", "json",
                "--expect-exit", str(self.exit_code), "--", *shlex.split(self.arguments)]


@dataclass
class Build:
    directory: Path
    run_command: str
    label: str


@dataclass
class Outcome:
    """Of one study. Each ratio is the median over the fresh rounds."""
    label: str
    is_checked: bool
    time_share: float
    over_grid: float
    over_native: float
    over_baseline: float
    stated: Json | None


def read_list(path: Path) -> list[Program]:
    groups = configparser.ConfigParser(interpolation=None)
    groups.read_string(path.read_text(encoding="utf-8-sig"))
    return [Program(name, (path.parent / keys["directory"]).resolve(), keys["sources"],
                    keys.get("cflags", ""), keys.get("arguments", ""), keys.get("launcher", ""),
                    keys.getint("exit_code", 0), keys["compilers"].split())
            for name, keys in groups.items() if name != "DEFAULT"]


def shell(command: str, directory: Path, exit_code: int = 0) -> float:
    """The seconds that it took, or infinity if it failed."""
    start = time.perf_counter()
    code = subprocess.run(command, shell=True, cwd=directory, stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL).returncode
    return time.perf_counter() - start if code == exit_code else math.inf


class Trial:
    """All that is done for one program, in copies of its directory."""

    def __init__(self, ovadvise: str, program: Program, scratch: Path) -> None:
        self.ovadvise, self.program, self.scratch = ovadvise, program, scratch

    def copy(self) -> Path:
        directory = Path(tempfile.mkdtemp(dir=self.scratch))
        return shutil.copytree(self.program.directory, directory / "program")

    def study(self, directory: Path, home: str, *options: str) -> Json:
        environment = {**os.environ, "XDG_CACHE_HOME": str(self.scratch / home),
                       "OVADVISE_DB": str(self.scratch / home / "knowledge.sqlite")}
        words = [self.ovadvise, *options, "--no-config", *self.program.options()]
        return json.loads(subprocess.run(words, cwd=directory, env=environment,
                                         capture_output=True).stdout)

    def build(self, label: str) -> Build | None:
        program, directory = self.program, self.copy()
        if math.isinf(shell(f"{label} -fopenmp {program.cflags} {program.sources} -o built -lm",
                            directory)):
            return None
        arguments = program.arguments.replace("{threads}", str(THREADS))
        threads = 1 if program.launcher else THREADS
        return Build(directory,
                     f"OMP_NUM_THREADS={threads} {program.launcher} ./built {arguments}", label)

    def run(self, build: Build) -> float:
        return shell(build.run_command, build.directory, self.program.exit_code)

    def run_grid(self) -> tuple[list[Build], float]:
        """The builds that ran, the fastest first, and the seconds that it all took."""
        labels = [" ".join(f"{compiler} {level} -march=native -ffast-math {width} {lto}".split())
                  for compiler, level, width, lto in
                  itertools.product(self.program.compilers, ["-O2", "-O3"], WIDTHS, ["", "-flto"])]
        start = time.perf_counter()
        with ThreadPoolExecutor(THREADS) as pool:
            builds = [build for build in pool.map(self.build, labels) if build]
        seconds = {build.label: statistics.median(self.run(build) for _ in range(GRID_RUNS))
                   for build in builds}
        ranked = sorted((build for build in builds if math.isfinite(seconds[build.label])),
                        key=lambda build: seconds[build.label])
        return ranked, time.perf_counter() - start

    def is_correct(self, build: Build, budget_s: float) -> bool:
        """The grid checks nothing itself, so it borrows our check, outside its own time."""
        compiler, flags = build.label.split(" ", 1)
        study = self.study(self.copy(), "check", "advise", "--compiler", compiler,
                           "--flag-set", flags, "--budget", f"{budget_s}s")
        trials = study["trials"]
        if not trials and study["state"] == "failed":
            raise SystemExit(f"{self.program.name}: could not check {build.label}")
        if not trials:
            return self.is_correct(build, 2 * budget_s)
        return trials[0]["status"] in ("ok", "duplicate") and trials[0]["output"] != "different"

    def advised(self, directory: Path, budget_s: float) -> tuple[Build, Json, float]:
        """Where nothing can be checked, the unverified option is the match for the grid."""
        start = time.perf_counter()
        study = self.study(directory, "own", "advise", "--budget", f"{budget_s}s",
                           "--compiler", ",".join(self.program.compilers))
        seconds = time.perf_counter() - start
        advice = study["unverified"] or study["recommendation"]
        built = self.copy()
        if advice["variant"]["patch"]:
            subprocess.run(["patch", "-sp1"], cwd=built, check=True,
                           input=advice["variant"]["patch"].encode())
        subprocess.run(advice["build_command"], shell=True, cwd=built, check=True,
                       capture_output=True)
        return Build(built, advice["run_command"], advice["label"]), advice, seconds

    def time_together(self, builds: dict[str, Build]) -> dict[str, list[float]]:
        """Builds with the same label are timed once."""
        distinct = {build.label: build for build in builds.values()}
        seconds: dict[str, list[float]] = {label: [] for label in distinct}
        for _ in range(ROUNDS):
            for label in random.sample(list(distinct), len(distinct)):
                seconds[label].append(self.run(distinct[label]))
        return {name: seconds[build.label] for name, build in builds.items()}

    def measure(self) -> dict[str, Outcome]:
        start = time.perf_counter()
        baseline = self.build(f"{self.program.compilers[0]} -O2")
        native = self.build(f"{self.program.compilers[0]} -O3 -march=native")
        if not baseline or not native or math.isinf(self.run(baseline)):
            raise SystemExit(f"{self.program.name} does not build and run; check its entry")
        check_s = 2 * (time.perf_counter() - start) + 3
        ranked, grid_s = self.run_grid()
        best = next((build for build in ranked if self.is_correct(build, check_s)), None)
        if not best:
            raise SystemExit(f"{self.program.name}: no build of the grid gives the right results")
        print(f"{self.program.name}: the grid took {grid_s:.0f} s; best {best.label}", flush=True)
        directory = self.copy()
        studies = {name: self.advised(directory, share * grid_s) for name, share in SHARES.items()}
        seconds = self.time_together({"baseline": baseline, "native": native, "grid": best,
                                      **{name: study[0] for name, study in studies.items()}})

        def ratio(other: str, name: str) -> float:
            return statistics.median(a / b for a, b in zip(seconds[other], seconds[name]))

        return {name: Outcome(build.label, advice["output"] != "unchecked", took_s / grid_s,
                              ratio("grid", name), ratio("native", name), ratio("baseline", name),
                              advice["speedup"])
                for name, (build, advice, took_s) in studies.items()}


def covers(outcome: Outcome) -> bool:
    return bool(outcome.stated
                and outcome.stated["low"] <= outcome.over_baseline <= outcome.stated["high"])


def describe(name: str, outcome: Outcome) -> str:
    stated = ("stated {median:.2f} ({low:.2f} to {high:.2f})".format(**outcome.stated)
              if outcome.stated else "no gain stated")
    return (f"  {name}: {outcome.over_grid:.2f}x the grid in {100 * outcome.time_share:.0f} % of "
            f"its time, {outcome.over_native:.2f}x native, {outcome.over_baseline:.2f}x -O2, "
            f"{stated}; {outcome.label}{'' if outcome.is_checked else ' (unchecked)'}")


def summarize(name: str, outcomes: list[Outcome]) -> str:
    ratios = [outcome.over_grid for outcome in outcomes]
    claims = [outcome for outcome in outcomes if outcome.stated]
    return (f"{name}: geometric mean {statistics.geometric_mean(ratios):.2f}x the grid, worst "
            f"{min(ratios):.2f}; {sum(ratio >= 0.97 for ratio in ratios)} of {len(ratios)} reach "
            f"0.97; most time {100 * max(outcome.time_share for outcome in outcomes):.0f} %; "
            f"{sum(map(covers, claims))} of {len(claims)} intervals cover the repeat")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ovadvise", type=Path)
    parser.add_argument("--list", type=Path, default=Path(__file__).with_name("programs.ini"))
    parser.add_argument("--json", type=Path, help="also write the figures here")
    parser.add_argument("names", nargs="*")
    options = parser.parse_intermixed_args()
    results = {}
    for program in read_list(options.list):
        if not options.names or program.name in options.names:
            with tempfile.TemporaryDirectory() as scratch:
                trial = Trial(str(options.ovadvise.resolve()), program, Path(scratch))
                results[program.name] = trial.measure()
            for name, outcome in results[program.name].items():
                print(describe(name, outcome), flush=True)
    if not results:
        parser.error(f"{options.list} lists none of these")
    for name in SHARES:
        print(summarize(name, [outcomes[name] for outcomes in results.values()]))
    if options.json:
        options.json.write_text(json.dumps(results, default=asdict, indent=1))


if __name__ == "__main__":
    main()

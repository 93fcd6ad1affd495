#!/usr/bin/env python3
"""What ovadvise itself costs: its share of a study, its memory, and its time to start.

Usage: overhead.py OVADVISE [--list FILE] [--budget SECONDS] [NAME...]

Each program is studied twice, with an empty cache and knowledge base and then with warm ones. Every
5 ms the study's processes are looked at, and the time since the last look goes to the first of:

  program   the user's program is running
  builds    a compiler is building it
  asking    a compiler or git is answering a question: its version, a probe, the remarks on loops
  own       none of these is running

Work that ovadvise does beside a compiler is thus not in `own`; `cpu`, its processor time over the
study's wall time, has that too. Memory is the peak of ovadvise alone. `parse` is what libclang adds
to a process of its own for the largest source, and `beyond` the difference.

programs.ini describes the format of a list. Exits with 1 if a target is missed.
"""
import argparse
import ctypes
import multiprocessing
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import history
from grid import Program, read_list

MOST_OWN_SHARE = 0.05
MOST_MB = 300
MOST_START_MS = 50
LOOK_S = 0.005
START_ROUNDS = 21
STUDIES = 10000
KINDS = ["program", "builds", "asking", "own"]
PARSE_OPTIONS = 0x201  # as ovadvise parses: keep going, with a record of macros


@dataclass
class Cost:
    seconds: dict[str, float] = field(default_factory=lambda: dict.fromkeys(KINDS, 0.0))
    cpu_s: float = 0
    peak_mb: float = 0


def children(pid: int) -> list[int]:
    found: list[int] = []
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with suppress(OSError), open(f"/proc/{pid}/task/{thread}/children", "rb") as listing:
                found += map(int, listing.read().split())
    return found


def kind_of(launcher: int) -> str:
    """Each command has a launcher, whose words show it. Starting and ending one is our work."""
    with suppress(OSError):
        words = Path(f"/proc/{launcher}/cmdline").read_bytes()
        if children(launcher):
            return ("program" if b"/streams-" in words else
                    "builds" if re.search(b"/(build|pgo)-\\w{6}/", words) else "asking")
    return "own"


def megabytes(pid: int | str, name: str) -> float:
    found = re.search(f"{name}:\\s*(\\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0


def watch(words: list[str], directory: Path, home: Path) -> Cost:
    environment = {**os.environ, "XDG_CACHE_HOME": str(home),
                   "OVADVISE_DB": str(home / "knowledge.sqlite")}
    cost = Cost()
    looked = time.perf_counter()
    log = home / "log"
    with log.open("w") as file, subprocess.Popen(words, cwd=directory, env=environment,
                                                 stdout=subprocess.DEVNULL, stderr=file) as study:
        # It is left unreaped, so that its own processor time can be read apart from its children's.
        while not os.waitid(os.P_PID, study.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            cost.peak_mb = max(cost.peak_mb, megabytes(study.pid, "VmHWM"))
            time.sleep(LOOK_S)
            kind = min(map(kind_of, children(study.pid)), key=KINDS.index, default="own")
            before, looked = looked, time.perf_counter()
            cost.seconds[kind] += looked - before
        fields = Path(f"/proc/{study.pid}/stat").read_text().rpartition(")")[2].split()
        cost.cpu_s = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    if study.returncode or not cost.seconds["program"]:
        raise SystemExit(f"this failed or ran nothing: {shlex.join(words)}\n{log.read_text()}")
    return cost


def parse_mb(library: str, source: Path, flags: list[str]) -> float:
    """Call it in a fresh process."""
    libclang = ctypes.CDLL(library)
    libclang.clang_createIndex.restype = ctypes.c_void_p
    libclang.clang_parseTranslationUnit.restype = ctypes.c_void_p
    before = megabytes("self", "VmRSS")
    os.chdir(source.parent)
    arguments = (ctypes.c_char_p * len(flags))(*map(os.fsencode, flags))
    if not libclang.clang_parseTranslationUnit(
            ctypes.c_void_p(libclang.clang_createIndex(0, 0)), os.fsencode(source), arguments,
            len(flags), None, 0, PARSE_OPTIONS):
        return 0  # Fortran
    return megabytes("self", "VmHWM") - before


def largest_parse_mb(ovadvise: str, program: Program) -> float:
    linked = subprocess.run(["ldd", ovadvise], check=True, capture_output=True, text=True).stdout
    library = re.findall(r"=> (\S*libclang\S*)", linked)[0]
    source = max((program.directory / name for name in program.sources.split()),
                 key=lambda path: path.stat().st_size)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(parse_mb, library, source, shlex.split(program.cflags)).result()


def measure_studies(ovadvise: str, program: Program, budget_s: float, scratch: Path) -> bool:
    # A study also copies a small parent directory, so the cache must not be in that.
    directory = shutil.copytree(program.directory, scratch / program.name / "work" / "program")
    parse = largest_parse_mb(ovadvise, program)
    words = [ovadvise, "advise", "--no-config", "--quiet", "--budget", f"{budget_s}s",
             "--compiler", ",".join(program.compilers), *program.options()]
    met = True
    for state in ["cold", "warm"]:
        cost = watch(words, directory, scratch / program.name)
        wall_s = sum(cost.seconds.values())
        shares = "".join(f"{cost.seconds[kind] / wall_s:9.1%}" for kind in KINDS)
        print(f"{program.name + ', ' + state:22}{wall_s:7.1f}{shares}{cost.cpu_s / wall_s:9.1%}"
              f"{cost.peak_mb:9.0f}{parse:7.0f}{cost.peak_mb - parse:7.0f}", flush=True)
        met &= cost.seconds["own"] <= MOST_OWN_SHARE * wall_s and cost.peak_mb - parse <= MOST_MB
    return met


def measure_starts(ovadvise: str, small: Path, large: Path) -> bool:
    history.fill(large, None, STUDIES)
    met = True
    for title, words in [("--help", ["--help"]),
                         ("history of 2 studies", ["history", "--db", str(small)]),
                         (f"history of {STUDIES} studies", ["history", "--db", str(large)])]:
        median = statistics.median(history.milliseconds([ovadvise, *words])
                                   for _ in range(START_ROUNDS))
        print(f"{title}: {median:.0f} ms")
        met &= median < MOST_START_MS
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("ovadvise", type=Path)
    parser.add_argument("--list", type=Path, default=Path(__file__).with_name("programs.ini"))
    parser.add_argument("--budget", type=float, default=6, help="of each study, in seconds")
    parser.add_argument("names", nargs="*")
    options = parser.parse_intermixed_args()
    ovadvise = str(options.ovadvise.resolve())
    programs = [program for program in read_list(options.list)
                if not options.names or program.name in options.names]
    if not programs:
        parser.error(f"{options.list} lists none of these")
    print(f"{'':22}{'wall s':>7}{''.join(f'{name:>9}' for name in [*KINDS, 'cpu', 'peak MB'])}"
          f"{'parse':>7}{'beyond':>7}")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        met = [measure_studies(ovadvise, program, options.budget, scratch) for program in programs]
        met.append(measure_starts(ovadvise, scratch / programs[0].name / "knowledge.sqlite",
                                  scratch / "large.sqlite"))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Compares the sampler with perf at 1 kHz: overhead, analysis time and function shares.

Usage: sampler.py BUILD/tests/profile_once ROUNDS COMMAND...

Each round runs COMMAND plain, under our samplers and under `perf record`, in random order, and
ratios are taken within the round. "All but the program" adds our start-up, the regions'
analysis and clean-up to the analysis of the samples.
"""
import collections
import itertools
import json
import math
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time

METHODS = ["perf_event", "openmp", "timer"]
PERF_RECORD = ["perf", "record", "-N", "-e", "task-clock:u", "-F", "1000", "-o"]
PERF_REPORT = ["perf", "report", "--stdio", "-t", "|", "-F", "sample,comm,dso,sym", "-i"]

# Times the program from inside, so that no tool's start-up counts as overhead.
STOPWATCH = ["bash", "-c", 'TIMEFORMAT=%R; { time "$@" >/dev/null 2>&1; } 2>"$0"']


def timed(argv):
    start = time.monotonic()
    output = subprocess.run(argv, check=True, capture_output=True, text=True).stdout
    return time.monotonic() - start, output


def interval(values):
    """The median, and two ranks that cover it 95 % of the time from six values on."""
    values = sorted(values)
    count, skipped = len(values), 0
    while sum(math.comb(count, i) for i in range(skipped + 2)) <= 0.025 * 2**count:
        skipped += 1
    return f"{statistics.median(values):.3f} ({values[skipped]:.3f} to {values[-1 - skipped]:.3f})"


def shares(rows, programs):
    """Percent by function of the programs, its regions largest first, and by library."""
    total = sum(amount for _, _, amount in rows)
    result = collections.defaultdict(list)
    libraries = collections.Counter()
    for module, name, amount in rows:
        if module in programs:
            name = re.sub(r"^__(\w+)_MOD_", r"\1::", name)
            result[re.split(r"[.<(]| \(", name)[0].rstrip("_")].append(100 * amount / total)
        else:
            libraries[module] += 100 * amount / total
    result.update((module, [share]) for module, share in libraries.items())
    return {name: sorted(parts, reverse=True) for name, parts in result.items()}


def largest_difference(profile, report):
    """In points of user time, with the place where it is."""
    ours = [row for row in profile["functions"] if row["module"]]
    programs = {row["module"] for row in ours if row["category"] == "exe"}
    our_shares = shares([(r["module"], r["name"], r["coverage"]) for r in ours], programs)
    lines = [line.split("|", 3) for line in report.splitlines() if line and line[0] != "#"]
    theirs = [
        (module.strip(), symbol.strip().removeprefix("[.] "), int(count))
        for count, command, module, symbol in lines
        if command.strip() != "profile_once"
    ]
    their_shares = shares(theirs, programs)
    return max(
        (abs(a - b), name)
        for name in our_shares.keys() | their_shares.keys()
        for a, b in itertools.zip_longest(
            our_shares.get(name, []), their_shares.get(name, []), fillvalue=0
        )
    )


def run_round(tool, command, directory):
    watched = STOPWATCH + [f"{directory}/seconds"] + command
    prefixes = {"plain": [], "perf record": PERF_RECORD + [f"{directory}/perf.data"]}
    prefixes.update((method, [tool, method]) for method in METHODS)
    program_s, outside_s, outputs = {}, {}, {}
    for name in random.sample(list(prefixes), len(prefixes)):
        seconds, outputs[name] = timed(prefixes[name] + watched)
        with open(f"{directory}/seconds", encoding="ascii") as stopwatch:
            program_s[name] = float(stopwatch.read())
        outside_s[name] = seconds - program_s[name]
    report_s, report = timed(PERF_REPORT + [f"{directory}/perf.data"])
    figures = {"plain run, s": program_s.pop("plain"), "perf report, s": report_s}
    for name in sorted(program_s):
        figures[f"{name} / plain"] = program_s[name] / figures["plain run, s"]
    profile = json.loads(outputs["perf_event"])
    figures["analysis / perf report"] = profile["analysis_seconds"] / report_s
    figures["all but the program / perf report"] = outside_s["openmp"] / report_s
    figures["largest difference in share, separate runs"] = largest_difference(profile, report)[0]
    return figures


def main():
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    tool, rounds, command = sys.argv[1], int(sys.argv[2]), sys.argv[3:]
    with tempfile.TemporaryDirectory() as directory:
        results = [run_round(tool, command, directory) for _ in range(rounds)]
        for name in results[0]:
            print(f"{name:44} {interval([figures[name] for figures in results])}")
        data = f"{directory}/perf.data"
        _, output = timed(PERF_RECORD + [data, tool, "openmp"] + command)
        points, place = largest_difference(json.loads(output), timed(PERF_REPORT + [data])[1])
        print(f"{'largest difference in share, one run':44} {points:.3f} in {place}")
        print(f"{'profile as JSON, KB':44} {len(output) / 1000:.0f}")


if __name__ == "__main__":
    main()

"""Runs the commands that README.md and docs/ show, and checks their links, paths and options.

Usage: test_manual.py OVADVISE [UNITTEST_ARGUMENT...]
"""
# CI: optimized. It runs some sixty commands, whose code the other tests run under the sanitizers.
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WALKTHROUGH = ROOT / "docs/walkthrough.md"
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)

# Lines of `sh` blocks that are not run.
NOT_RUN = [
    r"\./bootstrap ",  # it is what runs this test
    r"sudo apt |micromamba ",  # they install packages
    r"cmake |\(cd build && cpack\)",  # they build and install ovadvise, as packaging.install does
    r".*# \.(bash|zsh)rc",  # for start-up files; packaging.completion loads those scripts
    r".*tests/benchmarks/",  # they take minutes, on programs and tools from elsewhere
    r"tests/slurm/cluster\.sh ",  # it needs root; slurm.jobs runs it
]

# Long options in the prose that are not ours.
OPTIONS_OF = {
    "Slurm": "--array --clusters --constraint --exclusive --job-name --mem --no-requeue --nodelist"
             " --nodes --ntasks --oversubscribe --partition --requeue --signal --test-only"
             " --time --wait --wrap",
    "Open MPI": "--bind-to --map-by --tag-output",
    "gcc": "--param",
    "configure": "--prefix",
    "tests/benchmarks/history.py": "--keep --like",
    "valgrind": "--dump-instr --tool",
}


def prose(page: Path) -> str:
    return FENCE.sub("", page.read_text())


def shell_lines(page: Path) -> list[str]:
    blocks = FENCE.findall(page.read_text())
    return [line for kind, text in blocks if kind == "sh" for line in text.splitlines()]


def anchors(page: Path) -> set[str]:
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page: Path) -> list[tuple[Path, str]]:
    targets = re.findall(r"\]\((?!https://)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in targets]


def long_options(text: str) -> set[str]:
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text))


def ovadvise(*arguments: str) -> str:
    return subprocess.check_output([os.environ["OV_BINARY"], *arguments], text=True)


def commands() -> list[str]:
    return re.findall(r"^  ([a-z]+)  ", ovadvise("--help"), re.MULTILINE)


def our_options() -> set[str]:
    helps = "".join(ovadvise(command, "--help") for command in commands())
    return set(re.findall(r"^  (?:-\w,| {3}) (--[a-z-]+)", helps, re.MULTILINE))


class Text(unittest.TestCase):
    def test_links_lead_somewhere(self) -> None:
        for page in PAGES:
            for target, anchor in links(page):
                with self.subTest(page=page.name, target=target.name, anchor=anchor):
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))

    def test_the_readme_leads_to_every_page(self) -> None:
        self.assertEqual(set(PAGES[1:]) - {target for target, _ in links(PAGES[0])}, set())

    def test_named_files_exist(self) -> None:
        path = re.compile(r"(?<![\w/.])(?:advisor|db|docs|kernels|rules|tests)/[\w/.-]*[\w/]")
        for page in PAGES:
            for name in path.findall(page.read_text()):
                is_placeholder = re.search(r"\b[A-Z]{2}", name)
                with self.subTest(page=page.name, name=name):
                    self.assertTrue(is_placeholder or (ROOT / name).exists())

    def test_named_options_exist(self) -> None:
        known = our_options() | long_options(" ".join(OPTIONS_OF.values()))
        for page in PAGES:
            with self.subTest(page=page.name):
                self.assertEqual(long_options(prose(page)) - known, set())

    def test_every_command_and_option_has_a_row(self) -> None:
        cells = re.findall(r"^\| (.*?) \|", prose(ROOT / "docs/commands.md"), re.MULTILINE)
        listed = "\n".join(cells)
        self.assertEqual(set(re.findall(r"`ovadvise \[?(\w+)", listed)), set(commands()))
        self.assertEqual(long_options(listed), our_options())

    def test_every_exemption_is_needed(self) -> None:
        lines = [line for page in PAGES for line in shell_lines(page)]
        for pattern in NOT_RUN:
            self.assertTrue(any(re.match(pattern, line) for line in lines), pattern)


class Commands(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="ovadvise-manual-"))
        self.addCleanup(shutil.rmtree, self.scratch)
        places = [self.scratch / "stage", self.scratch / "bin"]
        for place in places:
            place.mkdir()
        subprocess.run([ROOT / "tests/docs/stage.sh", *places], check=True)

    def home(self, page: Path) -> Path:
        return self.scratch / "homes" / page.stem

    def stage(self, page: Path) -> Path:
        return Path(shutil.copytree(self.scratch / "stage", self.scratch / page.stem / "work"))

    def follow(self, page: Path, directory: Path, search_options: str = "") -> None:
        """Runs the page's blocks in order, in one shell."""
        lines = [line for line in shell_lines(page) if not re.match("|".join(NOT_RUN), line)]
        environment = {
            "PATH": f"{self.scratch}/bin:{os.environ['PATH']}",
            "HOME": str(self.home(page)),
            "XDG_CACHE_HOME": str(self.scratch / "cache"),
            "OV_BINARY": os.environ["OV_BINARY"],
            "OV_SEARCH_OPTIONS": search_options,
            # Other tests run meanwhile, and the manual asks for more ranks than CI has cores.
            "OMP_WAIT_POLICY": "passive",
            "OMPI_MCA_rmaps_base_oversubscribe": "1",
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        }
        shell = subprocess.run(
            ["bash", "-exo", "pipefail", "-c", "\n".join(lines)], cwd=directory, env=environment,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            errors="replace", check=False)
        self.assertEqual(shell.returncode, 0, f"in {page.name}:\n{shell.stdout}")

    def follow_the_walkthrough(self) -> Path:
        """Returns the example's directory, with its source as it was before the patch."""
        start = self.stage(WALKTHROUGH)
        example = start.parent / "cooling"
        try:
            self.follow(WALKTHROUGH, start, "--budget 15s --compiler gcc --threads 1")
        except AssertionError as failure:
            if "nothing to apply" not in str(failure):
                raise
            # On a very busy machine the short budget ends before the proof.
            shutil.rmtree(example)
            shutil.rmtree(self.home(WALKTHROUGH))
            self.follow(WALKTHROUGH, start, "--budget 2m --compiler gcc --threads 1")
        patched = (example / "cooling.c").read_text()
        shown = re.findall(r"^\+(.*)", WALKTHROUGH.read_text(), re.MULTILINE)
        self.assertIn("\n".join(shown), patched)
        self.assertIn("CellArrays", (example / "report.html").read_text())
        subprocess.run(["gcc", "-fopenmp", "before.c", "-o", "before"], cwd=example, check=True)
        before, after = (subprocess.check_output(example / name) for name in ("before", "cooling"))
        self.assertEqual(before.splitlines()[0], after.splitlines()[0])
        shutil.copy(example / "before.c", example / "cooling.c")
        return example

    def test_every_block_runs(self) -> None:
        example = self.follow_the_walkthrough()

        def follow_with_its_studies(page: Path) -> None:
            shutil.copytree(self.home(WALKTHROUGH), self.home(page))
            self.follow(page, example if page.stem == "patches" else self.stage(page))

        pages = [page for page in PAGES if page != WALKTHROUGH and shell_lines(page)]
        with ThreadPoolExecutor(4) as pool:
            for page, run in [(page, pool.submit(follow_with_its_studies, page)) for page in pages]:
                with self.subTest(page=page.name):
                    run.result()


if __name__ == "__main__":
    os.environ["OV_BINARY"] = os.path.abspath(sys.argv.pop(1))
    unittest.main()

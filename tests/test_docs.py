"""The manual's commands and code run, page by page and in order, on small budgets."""

import re
import runpy
import shlex
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from typer.main import get_command

from toolkit.cli import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BRIEF = "--set eval.count=1 --set eval.episodes=2 --set eval.max_steps=3 --set n_envs=2"
SMALLER = {
    "train": BRIEF,
    "tune": f"{BRIEF} --trials 2 --steps 8 --finalists 1 --final-seeds 1",
    "evaluate": "--max-steps 9",
    "record": "--max-steps 2",
    "report": "--max-steps 2",
}
NEEDS_MORE = re.compile(r"mario|--storage|--ray")  # their own tests run these


def shrunk(line):
    """Budgets are a hundredth of what they say, or else 64 steps."""
    verb = line.split()[1]
    line = (
        re.sub(r" --minutes \S+", "", line)
        .replace("--seeds 5", "--seeds 2")
        .replace("--seeds 4", "--seeds 2")
    )
    line = re.sub(r"--steps (\d+)00\b", r"--steps \1", line)
    line += " --steps 64" * (verb == "train" and "--steps" not in line)
    line += " --set algo.imitation_updates=2" * ("--demos" in line)
    return f"{line.removeprefix('rlcade ')} {SMALLER.get(verb, '')}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, rlcade):
    for language, code in re.findall(r"```(\w+)\n(.*?)```", page.read_text("utf-8"), re.S):
        if named := re.match(r"[#;] (\w+\.\w+)\n", code):
            Path(named[1]).write_text(code, "utf-8")
            if named[1] == "mine.yaml":
                assert rlcade(shrunk("rlcade train tetris --config mine.yaml"))[0] == 0
        elif language == "python" and page.stem != "tutorial":  # the notebook runs that
            exec(code, {})
        for line in code.replace("python3 bootstrap.py train", "rlcade train").splitlines():
            if line.startswith("python scripts/"):
                script, *arguments = line.split()[1:]
                options = [word[2:] for word in arguments if word.startswith("--")]
                assert all(f"{name}:" in (ROOT / script).read_text("utf-8") for name in options)
            elif line.startswith("rlcade ") and NEEDS_MORE.search(line):
                _, verb, *arguments = shlex.split(line)
                get_command(app).commands[verb].make_context(verb, arguments)
            elif line.startswith("rlcade "):
                status, _, err = rlcade(shrunk(line))
                assert status == 0 or "no display for a window" in err, f"{line}: {err}"


def test_the_notebook_runs_and_shows_its_results(tmp_path, monkeypatch):
    book = nbformat.read(ROOT / "docs/tutorial.ipynb", 4)
    nbformat.validate(book)
    cells = [cell for cell in book.cells if cell.cell_type == "code"]
    for cell in cells:
        cell.source = cell.source.replace(
            "seeds=4", "seeds=1, steps=64, overrides={'eval.count': 1}"
        )
    monkeypatch.setenv("JUPYTER_PATH", str(Path(sys.prefix, "share/jupyter")))
    NotebookClient(book, resources={"metadata": {"path": tmp_path}}).execute()
    assert all("data:image" in cell.outputs[-1].data["text/html"] for cell in cells)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_written_pages_are_current():
    for name, make in runpy.run_path(str(ROOT / "scripts/write_docs.py"))["PAGES"].items():
        assert (ROOT / "docs" / name).read_text("utf-8") == make(), "run scripts/write_docs.py"

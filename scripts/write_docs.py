"""Write the pages that follow from the code, and the tutorial's notebook from its page."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer.main import get_command

from toolkit.cli import app
from toolkit.config.cross_entropy import CrossEntropyConfig
from toolkit.config.deep import DeepConfig
from toolkit.config.planners import PlannerConfig
from toolkit.config.schema import Config, Section, algorithm_class
from toolkit.config.tabular import LearnerConfig
from toolkit.registry import ALGORITHMS

DOCS = Path(__file__).parents[1] / "docs"
FAMILIES = {
    "All deep algorithms": DeepConfig,
    "All planners": PlannerConfig,
    "All tabular learners": LearnerConfig,
    "`cross-entropy`": CrossEntropyConfig,
}
SETTINGS = """# Settings

These are the keys of `--set` and `--config`, with the values that apply where no
[preset](training.md#settings) sets another. A run's `config.yaml` shows the values that it used.
`env.KEY` is an argument of the env, and `algo.name` is `--algo`.

The tabular learners have 500,000 `steps`, and they and the planners have 50 `eval.episodes`. They
run one env on the CPU, whatever `n_envs`, `device` and `threads` say.
"""


def commands() -> str:
    lines = [
        "# Commands",
        "",
        "Each is also a function of `toolkit`, where `--set` is `overrides=`.",
    ]
    group: Any = get_command(app)
    for name, command in group.commands.items():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        usage = " ".join(["rlcade", name, *(each.metavar for each in arguments)])
        lines += ["", f"## `{usage}`", "", command.help]
        lines += ["", "| Argument | Default | Meaning |", "|---|---|---|"] * bool(command.params)
        for each in command.params:
            spelling = (
                each.metavar if each in arguments else " / ".join(each.opts + each.secondary_opts)
            )
            meaning, _, default = each.help.removesuffix("]").partition("  [default: ")
            plain = "" if each.default is None or isinstance(each.default, bool) else each.default
            default = "required" if each.required else default or plain
            lines.append(f"| `{spelling}` | {default} | {meaning} |")
    return "\n".join(lines) + "\n"


def settings() -> str:
    """Within a family, each row stands once, under the algorithms that share it."""
    tables = {"The run": list(_rows(Config, ""))}
    for title, family in FAMILIES.items():
        members = [name for name in ALGORITHMS if issubclass(algorithm_class(name), family)]
        sharers: dict[str, list[str]] = {}
        for name in members:
            for row in _rows(algorithm_class(name), "algo."):
                sharers.setdefault(row, []).append(name)
        for row, names in sharers.items():
            heading = title if names == members else ", ".join(f"`{name}`" for name in names)
            tables.setdefault(heading, []).append(row)
    head = "| Key | Default | Meaning |\n|---|---|---|\n"
    return SETTINGS + "".join(
        f"\n## {title}\n\n{head}{''.join(rows)}" for title, rows in tables.items()
    )


def _rows(section: type[Section], prefix: str) -> Iterator[str]:
    for key, field in section.model_fields.items():
        if isinstance(field.default, Section):
            yield from _rows(type(field.default), f"{prefix}{key}.")
        elif key not in ("env", "algo", "name"):
            inherited = (getattr(base, "model_fields", {}).get(key) for base in section.__mro__)
            meaning = next(each.description for each in inherited if each and each.description)
            literal = re.search(r"Literal\[('[^]]*, [^]]*')\]", str(field.annotation))
            if literal and key != "net_arch":
                meaning += " One of {}.".format(literal[1].replace("'", "`"))
            default = (
                ""
                if field.default in (None, {})
                else f"`{field.default}`".replace("True", "true").replace("False", "false")
            )
            yield f"| `{prefix}{key}` | {default} | {meaning} |\n"


def notebook() -> str:
    """The page's text and Python, without its commands and their pictures."""
    page = (DOCS / "tutorial.md").read_text("utf-8")
    page = re.sub(
        r"```sh\n.*?```\n\n|!\[[^\n]*\n\n| Each gives its commands.*?runs the Python\.",
        "",
        page,
        flags=re.S,
    )
    cells: list[Any] = []
    for index, text in enumerate(re.split(r"```python\n(.*?)```", page, flags=re.S)):
        code: dict[str, Any] = {"cell_type": "code", "execution_count": None, "outputs": []}
        kind = code if index % 2 else {"cell_type": "markdown"}
        cells.append(
            kind | {"id": f"cell-{index}", "metadata": {}, "source": text.strip().splitlines(True)}
        )
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    content = {
        "cells": cells,
        "metadata": {"kernelspec": kernel},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(content, indent=1, ensure_ascii=False) + "\n"


PAGES = {"commands.md": commands, "settings.md": settings, "tutorial.ipynb": notebook}

if __name__ == "__main__":
    for name, make in PAGES.items():
        (DOCS / name).write_text(make(), "utf-8")

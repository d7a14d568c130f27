"""YAML as people type it: `1e-4` is a number, `None` is null, and a repeated key is an error."""

import re
from pathlib import Path
from typing import Any

import yaml

from toolkit.errors import UsageError


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(None, None, f"{key.value} is set twice", key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


class _Dumper(yaml.SafeDumper):
    """Quotes whatever `_Loader` would not read back as text."""


_Dumper.add_representer(
    str,
    lambda dumper, text: dumper.represent_scalar(
        "tag:yaml.org,2002:str", text, "|" if "\n" in text else None
    ),
)
for _tag, _pattern, _first in [
    ("float", r"[-+]?(\d[\d_]*\.?\d*|\.\d+)[eE][-+]?\d+$", "-+.0123456789"),
    ("null", r"None$", "N"),
]:
    yaml.add_implicit_resolver(
        f"tag:yaml.org,2002:{_tag}", re.compile(_pattern), list(_first), _Loader, _Dumper
    )


def parse(text: str | bytes, source: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        pasted = error.problem_mark and "\xa0" in (error.problem_mark.buffer or "")
        hint = " Replace its non-breaking spaces with plain ones." if pasted else ""
        raise UsageError(f"{source}{line}: {error.problem}.{hint}") from error
    except yaml.YAMLError as error:
        raise UsageError(f"{source} is not UTF-8 text.") from error


def read(path: Path) -> dict[str, Any]:
    content = parse(path.read_bytes(), str(path))
    if not isinstance(content, dict | None):
        raise UsageError(f"{path} must hold lines of the form `key: value`.")
    return content or {}


def dump(content: dict[str, Any]) -> str:
    return yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True)


def parse_assignments(assignments: list[str]) -> dict[str, Any]:
    """`["env.height=10"]` as `{"env.height": 10}`."""
    values = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not (equals and key.strip() and text.strip()):
            raise UsageError(f"--set takes KEY=VALUE, such as env.height=10, not {assignment!r}.")
        # YAML would fold a map's lines into one, and take its walls for a comment.
        verbatim = re.search(r"\n|(^|\s)#", text) and not text.lstrip().startswith(tuple("[{'\""))
        values[key.strip()] = text if verbatim else parse(text, f"--set {assignment}")
    return values

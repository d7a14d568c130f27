"""Filling the HTML templates, which escape whatever they are given."""

import base64
import io
from pathlib import Path
from typing import Any

import jinja2

from toolkit.scores import number

MEDIA_TYPES = {
    ".png": "image/png",
    ".gif": "image/gif",
    ".svg": "image/svg+xml",
    ".mp4": "video/mp4",
}
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"number": number, "count": "{:,}".format}


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)


def embed_file(path: Path) -> str:
    return _data_url(path.read_bytes(), path.suffix.lower())


def embed_figure(figure: Any, suffix: str) -> str:
    figure.savefig(content := io.BytesIO(), format=suffix[1:], dpi=90)
    return _data_url(content.getvalue(), suffix)


def _data_url(content: bytes, suffix: str) -> str:
    return f"data:{MEDIA_TYPES[suffix]};base64,{base64.b64encode(content).decode()}"

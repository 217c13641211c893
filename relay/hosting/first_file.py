"""The commented configuration that `tableside init` writes."""

import os
from functools import partial
from math import inf
from pathlib import Path
from typing import TextIO

import yaml
from jinja2 import Environment, StrictUndefined

from relay.config import Config

_TEMPLATE = Path(__file__).with_name("first_file.yaml.j2")


def prepare(path: Path) -> None:
    """Raise now, before any question, what `write` would raise."""
    _create(path).close()
    path.unlink()


def write(path: Path, config: Config) -> None:
    environment = Environment(trim_blocks=True, undefined=StrictUndefined, finalize=_as_yaml)
    text = environment.from_string(_TEMPLATE.read_text("utf-8")).render(dict(config))
    with _create(path) as file:
        print(text, file=file)


def _create(path: Path) -> TextIO:
    """Readable by its owner alone, and never over another file."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return open(path, "x", encoding="utf-8", opener=partial(os.open, mode=0o600))


def _as_yaml(value: object) -> str:
    if isinstance(value, int):
        return str(value).lower()
    return yaml.safe_dump(str(value), default_style='"', allow_unicode=True, width=inf).strip()

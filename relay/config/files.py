"""The configuration as a YAML file."""

import logging
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from platformdirs import user_config_path

from relay.config.model import BadConfig, Config, default_database, validate

log = logging.getLogger(__name__)


def default_file() -> Path:
    """`config.yaml` in this folder, or else in the user's configuration folder."""
    here = Path("config.yaml")
    return here if here.exists() else user_config_path("tableside") / here


def load(path: Path) -> Config:
    values = _read(path)
    config = validate(values, str(path), path.resolve().parent)
    if any(
        key.endswith(("password", "passwords"))
        for each in values["networks"].values()
        for key in each
    ):
        _keep_private(path)
    return config


def database_in(path: Path) -> Path:
    """Only that key is read, so a backup needs no password in its environment."""
    database = _read(path).get("database")
    if not isinstance(database, str | None):
        raise BadConfig(f"{path}: database: write the name of a file")
    return path.resolve().parent / Path(database).expanduser() if database else default_database()


def _read(path: Path) -> dict[str, Any]:
    try:
        root = yaml.compose(path.read_bytes(), yaml.BaseLoader)
    except OSError as error:
        raise BadConfig(f"{path}: {error.strerror}. `tableside init` writes one.") from None
    except yaml.MarkedYAMLError as error:
        # YAML's own message quotes the line, which may hold a password.
        problem = (
            re.sub(r" ?'.*'", "", error.problem or "")
            .removesuffix(", but found")
            .removesuffix(", but got")
        )
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise BadConfig(
            f"{path}, line {line}: this is not YAML ({problem}). Indent with spaces, put a space "
            "after each colon, and put quotes around a value with symbols in it."
        ) from None
    except yaml.YAMLError:
        raise BadConfig(f"{path}: this is not plain text; save it as UTF-8.") from None
    try:
        values = _plain(root, path, ()) if root else {}
    except RecursionError:
        raise BadConfig(f"{path}: an alias refers to itself; write the value out.") from None
    if not isinstance(values, dict):
        raise BadConfig(f"{path}: write lines of key: value, as in config.example.yaml.")
    return values


def _plain(node: yaml.Node, file: Path, keys: tuple[str, ...]) -> Any:
    """Every scalar stays text, so that YAML cannot turn the password 0123 into the number 83."""
    where = f"{file}, line {node.start_mark.line + 1}: {'.'.join(keys)}"
    if node.tag.startswith("!"):
        raise BadConfig(f"{where}: put quotes around a value that starts with !")
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, file, keys) for item in node.value]
    if isinstance(node, yaml.ScalarNode):
        return None if node.style is None and node.value in ("", "~", "null") else node.value
    mapping: dict[str, Any] = {}
    for key, value in node.value:
        if (name := str(key.value)) in mapping:
            raise BadConfig(
                f"{file}, line {key.start_mark.line + 1}: {'.'.join((*keys, name))}: "
                "this key is repeated; keep one"
            )
        mapping[name] = _plain(value, file, (*keys, name))
        if mapping[name] is None and name not in ("tables", "web"):
            raise BadConfig(
                f"{file}, line {key.start_mark.line + 1}: {'.'.join((*keys, name))}: "
                "give it a value, in quotes if that starts with a symbol, or remove the key"
            )
    return {name: value for name, value in mapping.items() if value is not None}


def _keep_private(path: Path) -> None:
    if path.stat().st_mode & 0o077:
        with suppress(OSError):
            path.chmod(path.stat().st_mode & 0o700)
        if path.stat().st_mode & 0o007:
            log.warning("%s holds a password and others can read it: chmod 600 it", path)

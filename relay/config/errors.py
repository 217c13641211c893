"""What is wrong with a configuration, in words for its operator."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from relay.config.model import Config, NetworkSettings, Web

Model = TypeVar("Model", bound=BaseModel)

_PROTOCOLS: dict[str, type[BaseModel]] = {
    get_args(settings.model_fields["protocol"].annotation)[0]: settings
    for settings in get_args(NetworkSettings)
}


class BadConfig(Exception):
    """Names the file, the key and the fix, and never holds a password."""

    def __init__(self, source: object, *faults: str) -> None:
        super().__init__("\n".join(f"{source}: {fault}" for fault in faults))
        self.faults = faults


def validate(model: type[Model], values: Mapping[str, Any], file: Path) -> Model:
    """Relative paths start from the file's folder."""
    try:
        return model.model_validate(values, context={"folder": file.resolve().parent})
    except ValidationError as error:
        raise BadConfig(file, *map(_fault, error.errors())) from None


def _fault(error: ErrorDetails) -> str:
    keys = [str(part) for part in error["loc"] if not isinstance(part, int)]
    section: type[BaseModel] = Web if keys[:1] == ["web"] else Config
    if keys[:1] == ["networks"] and keys[2:] and keys[2] in _PROTOCOLS:
        section = _PROTOCOLS[keys.pop(2)]
    match error["type"]:
        case "extra_forbidden":
            fix = f"unknown key; {_instead_of(keys[-1], section.model_fields)}"
        case "missing":
            fix = "this key is needed; add it"
        case "union_tag_invalid" | "union_tag_not_found":
            keys.append("protocol")
            fix = f"set it to {' or '.join(_PROTOCOLS)}"
        case "list_type" | "tuple_type":
            fix = 'write a list, with each item on a line that starts with "- "'
        case "too_short":
            fix = "list at least one, or remove the key"
        case "dict_type" | "model_type" | "model_attributes_type":
            fix = "write indented lines of key: value under it"
        case "string_type" | "path_type":
            fix = "write plain text, in quotes if it holds a colon or starts with a symbol"
        case "bool_parsing" | "bool_type":
            fix = "write true or false"
        case "int_parsing" | "int_type":
            fix = "write a whole number, in digits alone"
        case "float_parsing" | "float_type":
            fix = "write a number, like 2 or 0.5"
        case _:
            fix = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    return f"{'.'.join(keys)}: {fix}" if keys else fix


def _instead_of(typed: str, keys: Iterable[str]) -> str:
    near = get_close_matches(typed.lower(), keys, n=1)
    return f"did you mean {near[0]}?" if near else f"the keys here are {', '.join(keys)}"

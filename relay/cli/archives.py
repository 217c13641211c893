"""The `export` and `import` subcommands."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from relay.cli.options import ConfigFile, DatabaseFile, GameName, database, fail, refuse_own_file
from relay.cli.progress import progress

if TYPE_CHECKING:
    from relay.game.game import Game

app = typer.Typer()


class Format(StrEnum):
    JSON = "json"
    MARKDOWN = "markdown"
    BBCODE = "bbcode"
    HTML = "html"


MEMORY_PER_BYTE = 15  # The bytes of memory that an import may take for each byte of its file.
_STANDARD_STREAM = Path("-")
_BY_SUFFIX = {f".{each}": each for each in Format} | {".md": Format.MARKDOWN, ".htm": Format.HTML}


@app.command()
def export(
    game: GameName,
    form: Annotated[
        Format | None,
        typer.Option(
            "--format",
            case_sensitive=False,
            help="json is the whole game, secrets included; the rest are its public chronicle. "
            "Default: by the ending of --output, or json on standard output.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Default, or -: standard output."),
    ] = None,
    config: ConfigFile = None,
    db: DatabaseFile = None,
) -> None:
    """Write out a game, or its chronicle."""
    from relay.cli.lookup import find_game
    from relay.systems.installed import CATALOGUE

    output = None if output == _STANDARD_STREAM else output
    with database(config, db) as opened, opened.transaction(writing=False):
        if output:
            refuse_own_file(opened.path, output)
        form = form or _format_for(output)
        row = find_game(opened, game)
        pieces = _writer(form)(CATALOGUE.game(opened, row))
        try:
            # A terminal or a pager shows the export itself, which progress would overwrite.
            with progress("Exporting", quiet=not (output or sys.stdout.seekable())) as report:
                _save(_encoded(pieces, report), output, private=form is Format.JSON)
        except BrokenPipeError:
            raise  # The reader closed the pipe, as `head` does, and Typer ends quietly.
        except OSError as error:
            fail(f"{output or 'The export'} cannot be written: {error.strerror}.")
    if output:
        whole, public = "all of {}, with the GM's secrets", "the public chronicle of {}"
        holds = (whole if form is Format.JSON else public).format(row.name)
        typer.echo(f"{output} now holds {holds}.", err=True)


@app.command("import")
def import_game(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="From export --format json; - is standard input.")
    ],
    name: Annotated[str | None, typer.Option(help="Another name for the game.")] = None,
    config: ConfigFile = None,
    db: DatabaseFile = None,
) -> None:
    """Add an exported game to this installation."""
    from relay.archive import importing
    from relay.archive.gamefile import BadFile
    from relay.parsing.names import new_name
    from relay.parsing.text import lines_of
    from relay.systems.installed import CATALOGUE
    from relay.text.refusal import Refusal
    from relay.text.wording import count

    try:
        chosen = None if name is None else new_name(" ".join(lines_of(name)))
        with progress(f"Checking {file}"):
            checked = importing.read(_content_of(file), CATALOGUE)
        lines = count(len(checked.lines), "line")
        with database(config, db, create=True) as opened, progress(f"Storing {lines}"):
            row = importing.add(opened, checked, chosen or checked.name)
    except Refusal as refusal:
        fail(f"--name: {refusal}")
    except OSError as error:
        fail(f"{file} cannot be read: {error.strerror}.")
    except MemoryError:
        fail(f"Nothing was imported from {file}, because the memory ran out.")
    except BadFile as cause:
        fail(f"Nothing was imported from {file}, because {cause}.")
    where = ["--db", str(db)] if db else ["--config", str(config)] if config else []
    typer.echo(
        f"Imported {row.name}, a game of {checked.system.title} with {lines}, "
        f"into {opened.path}.\n"
        "It is shelved until it has a GM here:\n"
        "  1. Once the GM has sent this bot a command, such as !help, run\n"
        f"     {shlex.join(['tableside', 'gm', row.name, 'PLAYER', *where])}\n"
        f"  2. That GM types !game open {row.name} in a room, or in private.\n"
        "  3. The GM hands each character back with !give NAME: NICK"
    )


def _content_of(file: Path) -> bytes:
    """Read a game's file, unless importing it would take more memory than there is."""
    from relay.archive.gamefile import BadFile
    from relay.cli.host import free_memory

    most = free_memory.available() // MEMORY_PER_BYTE
    with nullcontext(sys.stdin.buffer) if file == _STANDARD_STREAM else file.open("rb") as stream:
        is_known_large = file != _STANDARD_STREAM and file.stat().st_size > most
        if is_known_large or len(content := stream.read(most + 1)) > most:
            raise BadFile(
                f"it is over {most / 1e6:,.0f} MB, the most that fits in the memory that is free "
                f"here. An import needs {MEMORY_PER_BYTE} times the size of its file"
            )
    return content


def _format_for(output: Path | None) -> Format:
    """Return the format that the output's name ends in, or JSON for standard output. An unknown
    ending is refused and never taken as JSON, which holds the GM's secrets."""
    if output is None:
        return Format.JSON
    if output.suffix.lower() not in _BY_SUFFIX:
        fail(
            f"The name {output} does not say which format you want. End it with .md, .bbcode or "
            ".html for the public chronicle, or .json for the whole game with the GM's secrets; "
            "or give --format."
        )
    return _BY_SUFFIX[output.suffix.lower()]


def _writer(form: Format) -> Callable[[Game], Iterable[str]]:
    from relay.archive.exporting import write_json
    from relay.archive.markup import BBCODE, MARKDOWN
    from relay.web.pages import export_html

    return {
        Format.JSON: write_json,
        Format.MARKDOWN: MARKDOWN.write,
        Format.BBCODE: BBCODE.write,
        Format.HTML: export_html,
    }[form]


def _encoded(pieces: Iterable[str], report: Callable[[str], None]) -> Iterator[bytes]:
    size = 0
    for piece in map(str.encode, pieces):
        size += len(piece)
        report(f"{size / 1e6:,.1f} MB")
        yield piece


def _save(pieces: Iterable[bytes], output: Path | None, private: bool) -> None:
    """Write to `output`, or to standard output if None. A private file is for its owner alone."""
    if output is None:
        sys.stdout.buffer.writelines(pieces)
        sys.stdout.buffer.flush()
    # A pipe or a device must be written to, not replaced.
    elif output.exists() and not output.is_file():
        with output.open("wb") as stream:
            stream.writelines(pieces)
    else:
        _replace(Path(os.path.realpath(output)), pieces, 0o600 if private else 0o666)


def _replace(file: Path, pieces: Iterable[bytes], mode: int) -> None:
    """Write the file so that it appears whole or not at all."""
    partial = file.with_name(f"{file.name}.{os.getpid()}.partial")
    try:
        with open(partial, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as stream:
            stream.writelines(pieces)
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)

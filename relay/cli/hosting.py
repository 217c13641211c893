"""Setting up and looking after an installation."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from relay.cli.options import (
    ConfigFile,
    DatabaseFile,
    GameName,
    PlayerName,
    database,
    database_path,
    fail,
    plain_errors,
    refuse_own_file,
    with_database,
    world,
)
from relay.cli.progress import progress

app = typer.Typer()


@app.command()
def init(config: ConfigFile = None, db: DatabaseFile = None) -> None:
    """Write a configuration, by asking a few questions."""
    from relay.cli.host import first_file
    from relay.cli.host.interview import AnswersStopped, Interview
    from relay.config import Config, default_file, validate

    path = config or default_file()
    try:
        if path.exists():
            fail(f"{path} exists already. Edit it, or name another file with --config.")
        first_file.prepare(path)
        typer.echo(f"This writes {path}. Press Enter to take the answer in [brackets].")
        values = Interview(_Terminal()).conduct() | ({"database": db.absolute()} if db else {})
        first_file.write(path, validate(Config, values, path))
    except AnswersStopped:
        fail("\nThe answers stopped before the last question, so nothing was written.")
    except OSError as error:
        fail(f"{path}: {error.strerror}. Name another file with --config.")
    option = f" --config {shlex.quote(str(config))}" if config else ""
    typer.echo(
        f"\nWrote {path}, which only you can read. Next, try it and then run the bot:\n\n"
        f"  tableside doctor{option}\n  tableside serve{option}"
    )


@app.command()
def doctor(
    config: ConfigFile = None,
    db: DatabaseFile = None,
    timeout: Annotated[
        int, typer.Option(min=1, metavar="SECONDS", help="How long to wait for the networks.")
    ] = 60,
) -> None:
    """Try every connection and room, and say what to mend."""
    import asyncio

    from relay.cli.host.doctor import Diagnosis, examine
    from relay.config import default_file, load

    with plain_errors():
        settings = with_database(load(config or default_file()), db)
    colours = {Diagnosis.OK: "green", Diagnosis.WARNING: "yellow", Diagnosis.BROKEN: "red"}

    async def report() -> int:
        broken, findings = 0, examine(settings, timeout)
        while True:
            with progress("Trying"):
                if not (finding := await anext(findings, None)):
                    return broken
            verdict = typer.style(f"{finding.verdict:8}", fg=colours[finding.verdict])
            typer.echo(f"{verdict} {finding.subject}: {finding.detail}")
            for line in filter(None, (finding.advice, finding.note)):
                typer.echo(f"{'':8} {line}")
            broken += finding.verdict is Diagnosis.BROKEN

    if broken := asyncio.run(report()):
        fail(f"{broken} to mend.")
    typer.echo("Nothing is broken.")


@app.command()
def games(config: ConfigFile = None, db: DatabaseFile = None) -> None:
    """List the games and their players."""
    from relay.cli.host.overview import overview

    with world(config, db) as here, here.db.transaction(writing=False):
        text = "\n".join(overview(here))
    typer.echo(text.rstrip())


@app.command()
def rooms(config: ConfigFile = None, db: DatabaseFile = None) -> None:
    """List the rooms, both listed and invited."""
    from relay.cli.host.room_listing import room_lines

    with world(config, db) as here, here.db.transaction(writing=False):
        text = "\n".join(room_lines(here))
    typer.echo(text.rstrip())


@app.command()
def leave(
    room: Annotated[str, typer.Argument(metavar="ROOM", help="As `tableside rooms` spells it.")],
    config: ConfigFile = None,
    db: DatabaseFile = None,
) -> None:
    """Take the bot out of an invited room, even while it runs."""
    from relay.cli.host.appointing import post
    from relay.cli.host.room_listing import find_invited
    from relay.mail.replies import Replies
    from relay.referee import table_changes

    with world(config, db) as here, here.db.transaction():
        found, replies = find_invited(here, room), Replies(here, here.clock())
        shelved = table_changes.leave_from_shell(here, replies, found)
        post(here, replies)
    typer.echo(f"The bot leaves {found.name}.")
    for game in shelved:
        typer.echo(f"{game.name} (id {game.id}) is shelved.")


@app.command()
def gm(
    game: GameName,
    player: PlayerName,
    config: ConfigFile = None,
    db: DatabaseFile = None,
) -> None:
    """Appoint a GM, when the old one is gone."""
    from relay.cli.host.appointing import appoint
    from relay.cli.lookup import find_game

    with world(config, db) as here, here.db.transaction():
        outcome = appoint(here, here.game(find_game(here.db, game)), player)
    typer.echo(outcome)


@app.command()
def delete(
    game: GameName,
    config: ConfigFile = None,
    db: DatabaseFile = None,
) -> None:
    """Erase a game for good, once you have confirmed it."""
    from relay.cli.host.deleting import delete_game
    from relay.cli.lookup import find_game
    from relay.parsing.text import fold
    from relay.text.wording import count
    from storage import record

    with database(config, db) as opened:
        row = find_game(opened, game)
        lines = count(record.last_seq(opened, row.id), "line")
    typer.echo(f"This erases {row.name} (id {row.id}) for good, with every sheet and its {lines}.")
    if fold(typer.prompt("To go ahead, type its whole name")) != fold(row.name):
        fail("That is not its name, so nothing was erased.")
    with database(config, db) as opened, progress(f"Erasing {lines}"):
        delete_game(opened, row.id)
    typer.echo(f"{row.name} is erased.")


@app.command()
def forget(
    player: PlayerName,
    config: ConfigFile = None,
    db: DatabaseFile = None,
) -> None:
    """Erase a player and their prose for good, once you have confirmed it."""
    from relay.cli.host import forgetting
    from relay.cli.host.players import find_anyone
    from relay.parsing.text import fold

    with world(config, db) as here:
        found = find_anyone(here.db, player)
        typer.echo(forgetting.warning(here, found))
    if fold(typer.prompt("To go ahead, type their nick")) != fold(found.nick):
        fail("That is not their nick, so nothing was erased.")
    with world(config, db) as here, progress(f"Erasing {found.nick}"):
        forgetting.forget(here, found)
    typer.echo(f"{found.nick} is forgotten. Backups and exports still hold what they held.")


@app.command()
def ban(
    player: Annotated[
        str | None,
        typer.Argument(metavar="[PLAYER]", help="A nick or an id. With none, it lists the bans."),
    ] = None,
    config: ConfigFile = None,
    db: DatabaseFile = None,
) -> None:
    """Shut a player out of every game, on every network and in every browser."""
    from relay.cli.host import banning

    with world(config, db) as here, here.db.transaction(writing=player is not None):
        outcome = banning.listed(here.db) if player is None else banning.ban(here, player)
    typer.echo(outcome)


@app.command()
def unban(player: PlayerName, config: ConfigFile = None, db: DatabaseFile = None) -> None:
    """Lift a ban that `tableside ban` made."""
    from relay.cli.host import banning

    with database(config, db) as opened, opened.transaction():
        outcome = banning.unban(opened, player)
    typer.echo(outcome)


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The copy; it must not exist yet.")],
    config: ConfigFile = None,
    db: DatabaseFile = None,
) -> None:
    """Copy the database and any keys, even while the bot runs."""
    from storage import key_folders
    from storage.files import back_up_with_keys, is_intact

    with database(config, db) as opened:
        refuse_own_file(opened.path, file)
        with progress(f"Copying {opened.path}"):
            back_up_with_keys(opened, file)
            is_sound = is_intact(file)
    if not is_sound:
        fail(f"{opened.path} is damaged, and so is its copy, {file}. Keep your earlier backups.")
    typer.echo(f"Copied {opened.path} to {file}.")
    if (folder := key_folders.folder_of(file)).exists():
        typer.echo(f"The bot's keys are in {folder}. Keep the two together.")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A backup.")],
    config: ConfigFile = None,
    db: DatabaseFile = None,
) -> None:
    """Put a backup in the database's place, while the bot is stopped."""
    from relay.cli.host.restoring import settle
    from storage import files, formats

    path = database_path(config, db)
    refuse_own_file(path, file)
    with plain_errors(), progress(f"Restoring {file}"):
        kept = files.restore(file, path)
    typer.echo(f"Restored {path} from {file}.")
    if formats.of(path) == formats.known()[-1]:
        with world(config, db) as here:
            for news in settle(here):
                typer.echo(news)
    else:  # An older format is not upgraded here, so that the release that wrote it can open it.
        typer.echo(
            "It has an older format. When this release starts on it, the bot will end and erase "
            "again what was ended or erased after the backup."
        )
    if kept:
        typer.echo(f"What it replaced is in {kept}. Once the bot has started, you can delete that.")


class _Terminal:
    def ask(self, question: str, default: str = "", secret: bool = False) -> str:
        from relay.cli.host.interview import AnswersStopped

        typed = sys.stdin.isatty()
        try:
            # Input is hidden only when typed, since a hidden prompt ignores piped answers.
            answer: str = typer.prompt(question, default or None, hide_input=secret and typed)
        except typer.Abort:
            raise AnswersStopped(by_hand=typed) from None
        if not typed:
            typer.echo()
        return answer if secret else answer.strip() or default

    def say(self, text: str) -> None:
        typer.echo(text)

"""The `rules` subcommand, which lists the playable games, and checks or prints a rules file."""

from pathlib import Path
from typing import Annotated

import typer

from relay.cli.options import ConfigFile, RulesFolder, catalogue, fail
from relay.cli.progress import progress

app = typer.Typer()
rules = typer.Typer(rich_markup_mode=None)
app.add_typer(rules, name="rules")


@rules.callback(invoke_without_command=True)
def list_rules(
    context: typer.Context, config: ConfigFile = None, folder: RulesFolder = None
) -> None:
    """List the games that can be played, or check a rules file."""
    if context.invoked_subcommand:
        return
    known = catalogue(config, folder)
    for name, system in known.systems.items():
        also = f" (also: {', '.join(system.also)})" if system.also else ""
        typer.echo(f"{name:12} {system.title}{also}")
    if faults := known.faults():
        fail("\n".join(f"The file for {name} is wrong. {why}" for name, why in faults.items()))


@rules.command()
def check(file: Annotated[Path, typer.Argument(metavar="FILE")]) -> None:
    """Check a rules file and print the odds of its results, or say what a pack holds."""
    from relay.game.library import BadRules
    from relay.packs.values import ENDINGS
    from relay.systems.installed import CATALOGUE

    # An editor may have saved a rules file as text.
    if file.suffix.lower() in ENDINGS and isinstance(CATALOGUE.read(file), BadRules):
        _check_pack(file)
    else:
        _check_rules(file)


def _check_pack(file: Path) -> None:
    from relay.packs.files import PackFiles
    from relay.packs.values import SORTS, BadPack
    from relay.text.wording import count

    try:
        packed = PackFiles().read(file)
    except BadPack as fault:
        fail(f"{file}: {fault}")
    directory = packed.directory
    typer.echo(f"The pack {packed.name} has {directory.summary}.")
    for each in directory.parts:
        size = f": {count(each.size, 'item')}" if each.sort == "list" else ""
        typer.echo(f"  {SORTS[each.sort]} {each.name}{size}")
    if directory.credit:
        typer.echo(f"Credit: {directory.credit}")
    for remark in directory.remarks:
        typer.echo(remark)


def _check_rules(file: Path) -> None:
    from relay.game.library import ENDINGS, BadRules
    from relay.systems.defined.loading import read
    from relay.systems.defined.report import report
    from relay.systems.installed import CATALOGUE

    system = CATALOGUE.read(file)
    if isinstance(system, BadRules):
        fail(f"{file}: {system}")
    assert system.rules_file
    with progress("Working out the odds"):
        text = "\n".join(report(read(system.rules_file.lines)))
    typer.echo(text)
    if file.suffix.lower() not in ENDINGS:
        typer.echo("Warning: in a rules folder, its name must end in .yaml.")


@rules.command()
def show(name: str, config: ConfigFile = None, folder: RulesFolder = None) -> None:
    """Print a game's rules file, to start your own from."""
    files = {n: s.rules_file for n, s in catalogue(config, folder).systems.items()}
    texts = {n: "\n".join(file.lines) for n, file in files.items() if file}
    typer.echo(texts.get(name.lower()) or fail(f"Choose one of {', '.join(texts)}."))

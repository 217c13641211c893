"""Setting up and looking after an installation."""

import typer

app = typer.Typer()

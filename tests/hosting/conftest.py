import pytest
from typer.testing import CliRunner

from relay.cli import app


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """So that no test meets the configuration or the database of whoever runs it."""
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def shell():
    """Runs `tableside` in this process. What would be a traceback fails the test."""

    def run(*arguments, status=0, input=None):
        result = CliRunner().invoke(app, list(map(str, arguments)), input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run

"""Keeps discord.py on loopback. Its addresses are process-wide, so every process must set them.

As a program, this is `tableside` with the stand-in's port before its arguments. Only then is the
token's variable set, so a bot that is started any other way refuses its configuration.
"""

import os
import sys
from base64 import urlsafe_b64encode

import discord
import yarl

from adapters.discord import gateway

LOOPBACK = "127.0.0.1"
BOT_ID = 700000000000000001
TOKEN = f"{urlsafe_b64encode(str(BOT_ID).encode()).decode()}.stand.in"
TOKEN_VARIABLE = "STAND_IN_TOKEN"
NOWHERE = 0  # No server can listen on it.


def program(port):
    """In place of `tableside`."""
    return [sys.executable, "-P", __file__, str(port)]


def point_at(port):
    owners = {discord.http.Route: "BASE", discord.Asset: "BASE"}
    assert all(map(hasattr, owners, owners.values())), "discord.py has moved its addresses"
    assert hasattr(discord.gateway.DiscordWebSocket, "DEFAULT_GATEWAY")
    discord.http.Route.BASE = f"http://{LOOPBACK}:{port}/api/v10"
    discord.Asset.BASE = f"http://{LOOPBACK}:{port}/cdn"
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"ws://{LOOPBACK}:{port}/gateway")
    # The stand-in's clock is faster.
    gateway.GUILD_SECONDS, gateway.SECONDS_PER_LOGIN = 0.1, 0.05


if __name__ == "__main__":
    from relay.cli import app

    point_at(int(sys.argv.pop(1)))
    os.environ[TOKEN_VARIABLE] = TOKEN
    app()

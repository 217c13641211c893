"""What a form is told about a command."""

from tests.support.browser import Browser, WebBot, host_link

RULES = "title: Duel\nrolls: {strike: {help: Hit hard!, steps: {total: d8}}}"


async def test_a_hosts_prefix_is_given_to_commands_and_not_to_exclamations(tmp_path):
    async with WebBot(tmp_path, prefix="$") as bot, Browser(bot.url) as gm:
        await gm.enter(host_link(bot), "Mara")
        paste = {"command": "rules paste", "arguments": {"confirm": "confirm", "text": RULES}}
        await gm.does("$game new Duel pbta", paste)
        typed = await gm.send("complete", {"text": "$check "})
        form = await gm.send("form", {"command": "check"})
        explained = await gm.does("$help check")
    assert typed["usage"] == "$check"
    assert form["summary"] == "Hit hard!"
    assert "Hit hard! See $rules strike." in explained["text"]

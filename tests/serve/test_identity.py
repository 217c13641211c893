"""Nobody acts as someone else, and nobody loses a character by proving who they are."""

import re
from functools import partial

import pytest

from tests.support.bot import CHANNEL, JID, NICK, ROOM, TABLESIDE
from tests.support.club import KEY, PASSWORD, Club, restart, stored
from tests.support.ircd import MODERN_MODULES, Atheme, Inspircd
from tests.support.processes import HOST, Process, until
from tests.support.prosody import PASSWORD as XMPP_PASSWORD

pytestmark = pytest.mark.server

NEW_GAME = "!game new Salt percentile"
NEW_VEX = "!new Vex: Parkour, Fast Talk, Grit"
NOT_PROVED = "I cannot tell that you are the ada who plays Vex"


async def test_a_guest_is_followed_until_seen_to_go_and_comes_back_by_key(tmp_path):
    async with Club(tmp_path) as club:
        gm, ada = await club.xmpp("gm"), await club.irc("ada")
        bot = await club.serve()
        await gm.plays(NEW_GAME, "opens Salt")
        await ada.plays(NEW_VEX, "creates Vex")
        await until(lambda: any(re.search(KEY, text) for text in ada.texts(private=True)))
        login = re.search(KEY, "\n".join(ada.texts(private=True)))[0]
        await ada.asks("!whoami", r"You are a guest.*Salt \(Vex\)")

        await gm.plays("!new Oriel: Lore, Debate, Stare", "creates Oriel")
        await gm.plays("!vs Vex: Lore", "C1")
        await ada.rename("Ada_")
        await ada.plays("!answer Grit", r"#\d+ C1: .*Vex, Grit")
        await ada.rename("ada")
        await ada.plays("!sheet", r"Vex \(ada\)")

        await restart(bot)
        await ada.plays("!sheet", r"Vex \(ada\)")

        # Once the bot has seen her go, even the very same mask is someone else's.
        await ada.quit()
        back = await club.irc("ada")
        await back.plays("!check Grit", NOT_PROVED)
        await back.asks(login[:-1] + "0", "wrong or has ended")
        await back.asks(login, r"You are now ada.*Salt \(Vex\)")
        await back.plays("!note Vex: a rope", r"#\d+ ada .*a rope")

        await bot.crash()
        await back.quit()
        stranger = await club.irc("ada", user="other")
        await bot.start()
        await stranger.plays("!note Vex: a curse", NOT_PROVED)
        assert not gm.times_heard(login)
        assert b"tskey-" not in stored(bot)


async def test_a_stranger_with_an_absent_players_nick_gets_no_whisper(tmp_path):
    async with Club(tmp_path) as club:
        gm, cy = await club.irc("gm"), await club.irc("cy")
        await club.serve()
        await gm.plays(NEW_GAME, "opens Salt")
        await cy.plays(NEW_VEX, "creates Vex")
        await until(lambda: any(re.search(KEY, text) for text in cy.texts(private=True)))
        login = re.search(KEY, "\n".join(cy.texts(private=True)))[0]
        await cy.quit()
        stranger = await club.irc("cy", user="other")
        await stranger.plays("!roll d6", r"cy@\S+~3: 1d6")
        await gm.asks("!whisper cy: xyzzy", "Which cy do you mean")
        await gm.asks("!whisper Vex: xyzzy", "once I can reach them")
        back = await club.irc("cy_")
        await back.asks(login, "You are now cy")
        await until(lambda: back.times_heard("xyzzy"))
        assert not stranger.times_heard("xyzzy")


async def test_an_irc_account_outlasts_nicks_and_identifying_late_costs_nothing(tmp_path):
    async with Club(tmp_path, accounts=True) as club:
        gm, ada, bob = await club.xmpp("gm"), await club.irc("ada"), await club.irc("bob")
        await club.serve()
        await gm.plays(NEW_GAME, "opens Salt")
        await ada.plays(NEW_VEX, "creates Vex")
        await ada.register(PASSWORD)
        await ada.plays("!sheet", r"Vex \(ada\)")
        await ada.logout()
        await ada.plays("!check Grit", NOT_PROVED)

        # The bot now knows this connection as a guest, and the account as another player.
        await ada.identify(PASSWORD)
        await ada.plays("!check Grit", r"#\d+ Vex, Grit")
        await ada.quit()
        stranger, away = await club.irc("ada"), await club.irc("ada_phone")
        await away.identify(PASSWORD, "ada")
        await stranger.plays("!check Grit", NOT_PROVED)
        await away.plays("!sheet", r"Vex \(ada_phone\)")

        # The other way round: the account is known, and the guest makes the character.
        await bob.register(PASSWORD)
        await bob.asks("!whoami", "by your account")
        await bob.logout()
        login = (await bob.asks("!key", KEY))[0]
        await bob.plays("!new Brick: Kung Fu, Grit, Cooking", "creates Brick")
        await bob.identify(PASSWORD)
        await bob.plays("!sheet", r"Brick \(bob\)")
        await bob.asks(login, "You are now bob")
        await bob.quit()
        bob = await club.irc("bob")
        await bob.identify(PASSWORD)
        await bob.plays("!sheet", r"Brick \(bob\)")


async def test_an_account_that_messages_do_not_show_costs_nobody_a_character(tmp_path):
    untagged = [module for module in MODERN_MODULES if module != "ircv3_accounttag"]
    async with Club(tmp_path, partial(Inspircd, modules=untagged)) as club:
        await club.enter_async_context(Atheme(club.ircd))
        gm, ada = await club.xmpp("gm"), await club.irc("ada")
        await club.serve()
        await gm.plays(NEW_GAME, "opens Salt")
        await ada.plays(NEW_VEX, "creates Vex")
        await ada.register(PASSWORD)
        await ada.plays("!check Grit", r"#\d+ Vex, Grit")


async def test_a_trusted_hostmask_serves_for_good(tmp_path):
    async with Club(tmp_path) as club:
        gm, ada = await club.xmpp("gm"), await club.irc("ada")
        await club.serve(irc={"trust_hostmasks": True})
        await gm.plays(NEW_GAME, "opens Salt")
        await ada.plays(NEW_VEX, "creates Vex")
        await ada.quit()
        stranger = await club.irc("ada", user="other")
        await stranger.plays("!check Grit", NOT_PROVED)
        await stranger.quit()
        ada = await club.irc("ada")
        await ada.plays("!check Grit", r"#\d+ Vex, Grit")


async def test_an_occupant_is_known_by_id_and_then_by_jid(tmp_path):
    async with Club(tmp_path) as club:
        gm, ada, bob = await club.xmpp("gm"), await club.xmpp("ada"), await club.xmpp("bob")
        await club.serve()
        await gm.plays(NEW_GAME, "opens Salt")
        await ada.plays(NEW_VEX, "creates Vex")
        await bob.plays("!new Brick: Kung Fu, Grit, Cooking", "creates Brick")
        await bob.asks("!whoami", "in no open game")  # His JID is a second player.

        ada.say(f"{ROOM}/{NICK}", "!sheet")
        await ada.reads("Vex .*Parkour")
        await ada.reaches(gm, bob)
        assert not any("Vex (ada)" in text for p in (gm, bob) for text in p.texts(private=True))
        assert not gm.times_heard("Vex (ada)")

        await ada.leave(ROOM)
        stranger = await club.xmpp("eve", nick="ada")
        await stranger.plays("!check Grit", NOT_PROVED)
        await ada.join(ROOM, "Ada Lovelace")
        await ada.plays("!sheet", r"Vex \(Ada Lovelace\)")

        await gm.set_affiliation(ROOM, JID, "admin")  # So it starts to see JIDs.
        await ada.plays("!check Grit", r"#\d+ Vex, Grit")
        await bob.plays("!check Grit", r"#\d+ Brick, Grit")
        await ada.asks("!whoami", r"by your account.*Salt \(Vex\)")
        await stranger.asks("!whoami", r"Your games: Salt\.")


async def test_in_a_room_with_no_proofs_a_nick_is_only_a_guests(tmp_path):
    async with Club(tmp_path, occupant_ids=False) as club:
        await club.xmpp("owner")
        gm, ada = await club.irc("gm"), await club.xmpp("ada")
        await club.serve()
        await gm.plays(NEW_GAME, "opens Salt")
        ada.post(NEW_VEX)
        login = (await ada.reads(KEY))[0]
        await ada.rename(ROOM, "Ada_")
        await ada.plays("!sheet", r"Vex \(Ada_\)")
        await ada.leave(ROOM)
        await ada.join(ROOM, "Ada_")
        await ada.plays("!check Grit", "I cannot tell that you are the Ada_ who plays Vex")
        ada.bot = f"{ROOM}/{NICK}"
        await ada.asks(login, "You are now")
        await ada.plays("!check Grit", r"#\d+ Vex, Grit")


async def test_a_key_makes_one_player_of_two_networks_until_logout(tmp_path):
    async with Club(tmp_path) as club:
        gm, ada = await club.xmpp("gm"), await club.irc("ada")
        await gm.configure(ROOM, whois="anyone")
        phone, thief = await club.xmpp("lovelace"), await club.irc("thief")
        bot = await club.serve()
        await gm.plays(NEW_GAME, "opens Salt")
        await phone.plays("!new Oriel: Lore, Debate, Stare", "creates Oriel")
        old = (await ada.asks("!key", KEY))[0]
        login = (await ada.asks("!key", KEY))[0]
        await ada.plays(NEW_VEX, "creates Vex")

        await phone.asks(old, "wrong or has ended")
        await phone.asks(login, "You are now ada")
        await ada.reads("lovelace on xmpp has logged in with your key")
        await phone.plays("!check Grit", r"#\d+ Vex, Grit")
        await phone.asks("!whoami", "logged in with a key")
        # Whoever handed the key over has gained nothing of the one who typed it.
        await ada.plays("!note Oriel: mine now", "Oriel is played by")
        await phone.asks("!logout", "no longer")
        await phone.plays("!note Vex: a curse", "Vex is played by")
        await phone.plays("!sheet", r"Oriel \(lovelace\)")

        await thief.asks(login, "You are now")
        await ada.reads("thief on irc has logged in")
        fresh = (await ada.asks("!logout others", KEY))[0]
        await thief.reads("was ended")
        await thief.asks(login, "wrong or has ended")
        await thief.plays("!note Vex: a curse", "Vex is played by|cannot tell")
        assert not thief.times_heard(fresh)

        await ada.plays(f"Is this how? {fresh}", "it has ended")
        await thief.asks(fresh, "wrong or has ended")
        await ada.reaches(gm)
        assert not gm.times_heard("tskey-")
        assert b"tskey-" not in stored(bot)


async def test_namesakes_are_told_apart(tmp_path):
    async with Club(tmp_path) as club:
        gm, there, here = await club.xmpp("gm"), await club.irc("ada"), await club.xmpp("ada")
        await club.serve()
        await gm.plays(NEW_GAME, "opens Salt")
        await there.plays(NEW_VEX, "ada@irc creates Vex")
        await here.plays("!check Grit", NOT_PROVED)
        await gm.plays("!who", "#salt on irc: ada@irc.*salt@rooms.localhost on xmpp: .*ada@xmpp")
        there.post("It is I.")
        label = (await gm.heard.next(lambda m: m.text == "<ada@irc> It is I.")).raw.split()[0]
        assert "ada" not in label  # So it lights up nobody's chat program.

        gm.bot = f"{ROOM}/{NICK}"
        await gm.asks("!whisper ada: for whom?", r"ada@irc \(Vex, here now\) or ada@xmpp")
        gm.write(f"!whisper {label} for IRC")
        gm.write("!whisper ADA@xmpp: for XMPP")
        await there.reads("^<gm whispers> for IRC$")
        await here.reads("^<gm whispers> for XMPP$")
        await gm.plays("!give Vex: ada@xmpp", "gives Vex to ada@xmpp")
        await here.plays("!check Grit", r"#\d+ Vex, Grit")
        await there.reaches(here)
        await here.reaches(there)
        assert (there.times_heard("whispers"), here.times_heard("whispers")) == (1, 1)


async def test_an_operator_may_appoint_a_gm_or_close_the_game_but_only_in_the_room(tmp_path):
    async with Club(tmp_path) as club:
        operator, moderator = await club.irc("op"), await club.xmpp("mod")
        gm, bob = await club.irc("gm"), await club.irc("bob")
        await club.serve()
        await gm.plays(NEW_GAME, "opens Salt")
        await bob.plays("!gm add bob", "Only a GM")
        await bob.plays("!game close", "Only a GM")
        await operator.plays("!award all", "Only a GM")
        await operator.asks("!gm add op", "Only a GM")
        await operator.plays("!gm add bob", "op makes bob a GM")
        await moderator.hears("op makes bob a GM")
        await moderator.plays("!game close", "mod shelves Salt")
        await moderator.plays("!game open Salt", "Only a GM")
        await bob.plays("!game open Salt", "opens Salt again")

        await operator.ask(f"MODE {CHANNEL} -o op", "MODE")
        await operator.plays("!game close", "Only a GM")


async def test_no_change_of_configuration_orphans_a_player_or_a_game(tmp_path):
    async with Club(tmp_path) as club:
        gm, ada = await club.xmpp("gm"), await club.irc("ada")
        bot = await club.serve(tables={})
        await bot.stop()
        account = {"JID": JID, "PASSWORD": XMPP_PASSWORD, "HOST": HOST, "PORT": club.prosody.port}
        environment = {f"TABLESIDE_XMPP_{name}": str(value) for name, value in account.items()}
        environment["SSL_CERT_FILE"] = str(club.prosody.ca_file)
        urls = [f"irc://{HOST}:{club.ircd.port}/{CHANNEL}", f"xmpp:{ROOM}"]
        argv = [TABLESIDE, "serve", "--db", bot.database, *urls]
        async with Process(argv, tmp_path, environment) as from_urls:
            await until(lambda: from_urls.output.count(": joined") == len(urls))
            await gm.plays(NEW_GAME, "opens Salt")
            ada.post(NEW_VEX)
            await gm.hears("creates Vex")

        networks = club.networks()
        renamed = {"libera": networks["irc"], "jabber": networks["xmpp"]}
        bot.configure(renamed, {"inn": ["libera/#new", f"jabber/{ROOM}", "libera/#SALT"]})
        await bot.launch()
        await bot.logs(": joined", times=3)
        await ada.join("#new")
        ada.room = "#new"
        await ada.plays("!check Grit", "#2 Vex, Grit")
        await gm.plays("!award Vex", "#3 gm awards")
        await ada.asks("!whoami", "on libera")

"""Skein of Destiny in chat."""

from relay.api.declaring import declared_in
from relay.commands.actions.checks import call, check
from relay.commands.actions.contests import answer, challenge
from relay.commands.actions.odds import show_odds
from relay.commands.characters.gm_characters import set_ratings, unset
from relay.commands.characters.making import advance, new
from relay.commands.characters.npcs import npc
from relay.game.system import System
from relay.systems.skein import sheets
from relay.systems.skein.checks import SkeinChecks
from relay.systems.skein.contests import SkeinContests
from relay.systems.skein.odds import SkeinOdds
from relay.systems.skein.refusals import explain
from relay.systems.skein.topics import HOUSE, TOPICS

SYSTEM = System(
    name="skein",
    title="Skein of Destiny",
    credit="Skein of Destiny is a quickplay game from 2010. These rules are its first part.",
    house=HOUSE,
    sheets=sheets.SkeinSheets(),
    checks=SkeinChecks(),
    contests=SkeinContests(),
    advancement=sheets.SkeinAdvancement(),
    odds=SkeinOdds(),
    topics=TOPICS,
    explain=explain,
)

COMMANDS = (
    new.refined(
        "NAME: five attributes that add up to 55, or NAME: random",
        "!new Pierre: Body 9, Honor 10, Mind 11, Emotion 12, Imagination 13",
        "!new Pierre: 9 10 11 12 13",
        "!new Pierre: random",
        summary="Starts your character from five attributes. You then choose its abilities with "
        "!pick. Type random, and I choose both for you. You may make it again until it has acted.",
        run=sheets.make,
    ),
    advance.refined(
        "ABILITY", "!advance Stealth", summary="Spends an advance to add 1 to an ability."
    ),
    check.refined(
        "ABILITY",
        "!check Singing",
        "!check Singing +3 need 8",
        "!check 9 talent",
        summary="Rolls 2d10 at or under an ability or a bare rating. With a skill, you may add "
        "up to +5 for a harder roll that succeeds by more, or down to -5 for an easier one that "
        "succeeds by less.",
    ).modified_by("+N or -N", "need N", "bonus N or penalty N"),
    show_odds.refined(
        "ABILITY [+N] [need N], or ABILITY vs RATING",
        "!odds Singing need 8",
        "!odds 13 +2 vs 9 talent",
    ),
    call.refined("NAME[, NAME]: ABILITY [need N] [penalty N]", "!call Vex: Singing need 6"),
    challenge.refined(
        "OPPONENT or RATING: ABILITY [+N or -N]",
        "!vs Guard: Stealth",
        "!vs 12: Stealth",
        summary="Opens a contest. Nothing is rolled until the other side answers, which a bare "
        "rating does at once.",
    ),
    answer.refined("[C2:] ABILITY [+N or -N]", "!answer Perception", "!answer C1: Agility -2"),
    npc.refined("NAME: ABILITY N, ABILITY N", "!npc Sentry: Perception 9, Brawling 11"),
    set_ratings.refined("NAME: ABILITY N, ABILITY N", "!set Vex: Singing 15"),
    unset.refined(
        "NAME: ABILITY",
        "!unset Guard: Perception",
        summary="Takes back a rating that a GM set.",
    ),
    *declared_in(sheets),
)

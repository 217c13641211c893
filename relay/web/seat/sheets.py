"""Characters as a browser's player may see them. `whole` is a character with all its secrets."""

import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from functools import lru_cache
from hashlib import blake2s

from relay.game import side_scenes
from relay.game.game import Game
from relay.game.models import AnyCharacter, Fate, Meter
from relay.game.procedure import Deed
from relay.game.secrecy import View
from relay.game.system import Action, Situation, System
from relay.parsing.attempts import Attempt
from relay.procedures.lifecycle import can_act
from relay.procedures.waits import called_check
from relay.text.refusal import Refusal
from relay.text.wording import percent
from relay.web import character_views
from relay.web.seat.lines import Json
from rules.core import Illegal, Work

SHEETS_CACHED = 2048
_ROLLING = (Deed.ACT, Deed.ANSWER)
# Without a key, a character's id could be worked out from its version.
_DIGEST_KEY = secrets.token_bytes()


@dataclass(frozen=True)
class _OddsKey:
    """A key for the cache of odds. A digest of what they depend on stands for the last three
    fields."""

    system: System
    digest: str
    attempt: Attempt | None = field(compare=False)
    situation: Situation = field(compare=False)
    character: AnyCharacter = field(compare=False)


def summary(view: View, whole: AnyCharacter) -> Json:
    """Return what the list of characters shows of one, with a version that changes with its
    sheet."""
    line = character_views.cast_line(view, whole)
    game, controlled, shown = view.game, _controls(view, whole), view.sheet(whole)
    present = side_scenes.is_present(game, whole)
    # Procedures decide what can be rolled. A version must not change with another scene's.
    own = [each for each in view.procedures(whole) if each.scene in (None, game.scene)]
    rolling = controlled and (own, present, [can_act(game, whole, deed) for deed in _ROLLING])
    seen = view.character(whole), shown.details, shown.tracks, rolling
    return vars(line) | {
        "npc": whole.npc,
        "in_play": whole.fate is Fate.PLAYING,
        "present": present,
        "mine": whole.player == view.member,
        "controlled": controlled,
        "meters": meters(view.character(whole).meters),
        "version": _digest(seen, line, view.game.situation, _shown(view, whole)),
    }


def sheet(view: View, whole: AnyCharacter) -> Json:
    """Return as much of a sheet as the viewer may see. It has odds and buttons to roll only if they
    control the character, who can act in this scene. A GM also has them for one who can only answer
    a call, since a call is made from the same button."""
    seen, shown = character_views.of(view, whole), _shown(view, whole)
    game = view.game
    odds: Mapping[str, str | None] = {}
    deed = Deed.ANSWER if view.gm and not whole.npc else Deed.ACT
    is_playable = _controls(view, whole) and side_scenes.is_present(game, whole)
    if can_roll := is_playable and can_act(game, whole, deed):
        called, _ = called_check(game, whole) or (None, None)
        odds = _odds(_odds_key(game, whole, called))
    return summary(view, whole) | {
        "scale": seen.scale,
        "ratings": [
            asdict(rating)
            | {"hidden": whole.secret and rating.name not in shown}
            | {"odds": odds.get(rating.name), "rolls": rating.name in odds}
            for rating in seen.ratings
        ],
        "details": seen.details,
        "tracks": [asdict(track) | {"detail": detail} for track, detail in seen.tracks],
        "notes": seen.notes,
        "private_notes": view.character(whole).private_notes,
        "gm_notes": view.character(whole).gm_notes,
        "advances": seen.advances,
        "can_roll": can_roll,
    }


def chance_of(game: Game, whole: AnyCharacter, attempt: Attempt) -> str | None:
    """Return the chance of a character's check. One that is made at a foe is given none, since that
    could show the foe's numbers."""
    return None if attempt.foe else _chance(_odds_key(game, whole, attempt))


def meters(held: Mapping[str, Meter]) -> list[Json]:
    return [
        {"name": each.name, "value": each.value, "minimum": each.minimum, "maximum": each.maximum}
        for each in held.values()
    ]


def _controls(view: View, whole: AnyCharacter) -> bool:
    return view.gm or view.member in view.game.answering_for(whole)


def _shown(view: View, whole: AnyCharacter) -> dict[str, int]:
    """Return the ratings of an NPC that the table has seen."""
    return view.ratings_seen(whole) if whole.secret else {}


def _digest(*values: object) -> str:
    return blake2s(repr(values).encode(), digest_size=16, key=_DIGEST_KEY).hexdigest()


def _odds_key(game: Game, whole: AnyCharacter, attempt: Attempt | None) -> _OddsKey:
    rules, now = game.system.odds, game.situation
    inputs = rules.inputs(now, whole) if rules else (now, whole)
    return _OddsKey(game.system, _digest(inputs, attempt), attempt, now, whole)


@lru_cache(maxsize=SHEETS_CACHED)
def _odds(of: _OddsKey) -> Mapping[str, str | None]:
    """Return the chance for each rating that has a button, which may roll the key's attempt, since
    that was called for. The whole sheet gets the work of two `!odds`, and low ratings go first,
    since a small pool costs least."""
    system, character, odds = of.system, of.character, dict[str, str | None]()
    ratings, work = system.sheets.view(of.situation, character).ratings, Work(allowances=2)
    for rating in sorted(ratings, key=lambda each: each.score):
        with suppress(Illegal, Refusal):
            attempt = system.checks.resolve(character, Attempt((rating.name,)))
            is_called = of.attempt and of.attempt.names == attempt.names
            odds[rating.name] = _weighed(
                of, of.attempt if of.attempt and is_called else attempt, work
            )
    return odds


@lru_cache(maxsize=SHEETS_CACHED)
def _chance(of: _OddsKey) -> str | None:
    assert of.attempt
    return _weighed(of, of.attempt, Work())


def _weighed(of: _OddsKey, attempt: Attempt, work: Work) -> str | None:
    """Return an attempt's chance of success, or None if it has none or is too much to weigh."""
    with suppress(Illegal, Refusal):
        action, rules = Action(of.character, attempt), of.system.odds
        facts = rules.of_check(of.situation, action, work).facts if rules else {}
        return percent(Fraction(facts["chance"])) if "chance" in facts else None
    return None

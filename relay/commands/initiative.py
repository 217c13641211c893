"""A turn order of any names."""

from dataclasses import replace
from typing import Annotated

from adapters.messages import Name
from relay.commands import actors
from relay.commands.arguments.numbers import Amount, amount_of, named_numbers
from relay.commands.arguments.text import Words
from relay.commands.context import Context
from relay.commands.declaring import command
from relay.game import attendance
from relay.game.command import Argument, Who
from relay.game.models import TURN_ORDER, AnyCharacter, TurnOrder
from relay.game.waits import character_in_turn, holders_of_turn, prompts, turn_waits
from relay.parsing.names import matches, new_name, pick, require_commas, require_no_number
from relay.parsing.text import fold, loose
from relay.refusal import Misuse, Refusal
from relay.wording import Wording, echo, joined, mentions, phrase
from storage import record

MOST_PLACES = 50
_NOT_PLACED = "The turn order has no"
_OTHER_VERBS = {"start", "begin", "new", "roll", "reset", "clear", "delete", "update", "edit"}
Places = tuple[tuple[str, int | float], ...]
Scored = tuple[tuple[str, Amount], ...]


class Scores(Argument[Scored]):
    usage = "NAME N, NAME N"
    harmless = True

    def parse(self, ctx: Context, text: str) -> Scored:
        placed = set(map(fold, _places(ctx)))
        typed = named_numbers(
            text,
            numbered=True,
            is_known=lambda name: fold(name) in placed or bool(ctx.game.cast.named(name)),
        )
        named = [(self._name(ctx, name), number) for name, number in typed]
        return tuple(
            (name, amount_of(ctx, n, character_in_turn(ctx.game, name))) for name, n in named
        )

    def _name(self, ctx: Context, name: str) -> str:
        if not ctx.is_gm:
            return _own_name(ctx, name)
        game = ctx.game
        if character := game.cast.named(name):
            return character.name
        if attendance.has_namesake(ctx.world, game, name):
            member = attendance.enrolled(ctx.world, game, attendance.find(ctx.world, game, name))
            return attendance.lasting_name(game, member)
        known = [*_places(ctx), *game.cast.matching(name)]
        if same := [each for each in matches(name, known) if loose(each) == loose(name)]:
            return same[0]
        verb, *rest = name.split()
        if rest and verb in _OTHER_VERBS:
            raise Misuse("{} would become part of a name, so leave it out.", echo(verb))
        require_commas(name)
        return new_name(require_no_number(name))


@command("init", "!init Vex 12, Guard d20+2", "!init")
def init(ctx: Context, scores: Annotated[Scored, Scores()] = ()) -> None:
    """Starts a turn order, highest first, or adds to the one that is running, or shows it.
    A player may add only their own character."""
    if scores:
        add.run(ctx, scores)
    else:
        order = _current(ctx)
        ctx.facts["turn"] = order.turn
        ctx.reply(phrase("Turn order: {}. {}", _listed(order.places), _whose_turn(order)))


@command("init add", "!init add Vex d20+2")
def add(ctx: Context, scores: Annotated[Scored, Scores("NAME N")]) -> None:
    """Adds to the turn order. A player may add only their own character."""
    order = ctx.game.state.get(TURN_ORDER)
    for name, _ in scores:
        if name in _places(ctx):
            raise Refusal(
                "{} has a place already. To change it, a GM types !init move {} N; "
                "for a new order, !init end first.",
                Name(name),
                Name(name),
            )
    # Players roll one by one, so until the first turn has passed, the highest so far has it.
    unbegun = order is not None and (order.round, order.turn) == (1, order.places[0][0])
    _place(ctx, scores, from_top=unbegun and not ctx.is_gm)


@command("init move", "!init move Guard 15", aliases=("init set", "init change"), who=Who.GM)
def move(ctx: Context, scores: Annotated[Scored, Scores("NAME N")]) -> None:
    """Gives a name another place in the turn order. The turn stays where it is."""
    placed = dict(_current(ctx).places)
    moved = tuple((pick(name, placed, _NOT_PLACED), score) for name, score in scores)
    _place(ctx, moved, from_top=False)


@command("init drop", "!init drop Guard", aliases=("init remove",), who=Who.GM)
def drop(ctx: Context, name: Annotated[str, Words("NAME")]) -> None:
    """Takes a name out of the turn order."""
    text, prompt = remove(ctx, [pick(name, dict(_current(ctx).places), _NOT_PLACED)])
    ctx.record(text, prompt=prompt)


@command(
    "init end",
    who=Who.GM,
    if_more="To end someone's turn, type !next. To end the whole order, type just !init end.",
)
def end(ctx: Context) -> None:
    """Ends the turn order."""
    ctx.record(remove(ctx, list(dict(_current(ctx).places)))[0])


@command("next", aliases=("done",))
def next_turn(ctx: Context) -> None:
    """Passes the turn on. A GM may, and so may whoever has it."""
    order = _current(ctx)
    if not ctx.is_gm and ctx.me.number not in holders_of_turn(ctx.game, order.turn):
        raise Refusal(
            "It is {}'s turn. Only their player or a GM can pass it on.", Name(order.turn)
        )
    _save(ctx, _passed(order), phrase("{} is done.", Name(order.turn)))


def places_of(ctx: Context, character: AnyCharacter) -> list[str]:
    """The names in the turn order that stand for it."""
    meant = {name: character_in_turn(ctx.game, name) for name in _places(ctx)}
    return [name for name, each in meant.items() if each and each.id == character.id]


def remove(ctx: Context, names: list[str]) -> tuple[Wording, Wording]:
    """Returns what to tell the table, and the prompt."""
    order = _current(ctx)
    if not (places := tuple(place for place in order.places if place[0] not in names)):
        ctx.game.state.put(TURN_ORDER, None)
        ctx.facts["turn"] = None
        return "The turn order ends.", ""
    while order.turn in names:
        order = _passed(order)
    text = phrase(
        "{} {} the turn order.", mentions(map(Name, names)), "leave" if names[1:] else "leaves"
    )
    return _put(ctx, replace(order, places=places), text)


def _place(ctx: Context, scores: Scored, *, from_top: bool) -> None:
    order, given = ctx.game.state.get(TURN_ORDER), dict(scores)
    others = [place for place in _places(ctx).items() if place[0] not in given]
    places = _ordered((*others, *((name, score.number) for name, score in scores)))
    order = (
        replace(order, places=places) if order and not from_top else TurnOrder(places, places[0][0])
    )
    _save(ctx, order, phrase("Turn order: {}.", _listed(places, scores)))


def _own_name(ctx: Context, typed: str) -> str:
    character = actors.meant(ctx, typed)
    if character is None:
        only_own = "Only a GM can add that. A player may add their own character, by its name."
        raise Refusal(actors.lost_key(ctx) or only_own)
    return actors.living(character).name


def _places(ctx: Context) -> dict[str, int | float]:
    order = ctx.game.state.get(TURN_ORDER)
    return dict(order.places) if order else {}


def _current(ctx: Context) -> TurnOrder:
    order = ctx.game.state.get(TURN_ORDER)
    if order is None:
        raise Refusal("There is no turn order. A GM starts one like this: !init Ann 12, Bob 9")
    return order


def _ordered(places: Places) -> Places:
    if len(places) > MOST_PLACES:
        raise Refusal(f"A turn order holds at most {MOST_PLACES} names.")
    for index, (name, _) in enumerate(places):
        if fold(name) in (fold(other) for other, _ in places[:index]):
            raise Refusal(f"{name} is named twice, and can have only one place.")
    return tuple(sorted(places, key=lambda place: -place[1]))


def _passed(order: TurnOrder) -> TurnOrder:
    names = [name for name, _ in order.places]
    laps, following = divmod(names.index(order.turn) + 1, len(names))
    return replace(order, turn=names[following], round=order.round + laps)


def _listed(places: Places, scores: Scored = ()) -> Wording:
    rolled = {name: score.rolled for name, score in scores}
    return joined(
        ", ", (phrase("{} {}{}", Name(n), str(score), rolled.get(n, ())) for n, score in places)
    )


def _whose_turn(order: TurnOrder) -> Wording:
    return phrase("Round {}: it is {}'s turn.", order.round, Name(order.turn))


def _put(ctx: Context, order: TurnOrder, text: Wording) -> tuple[Wording, Wording]:
    old = ctx.game.state.get(TURN_ORDER)
    if old is None or (old.round, old.turn) != (order.round, order.turn):
        order = replace(order, began=record.last_seq(ctx.db, ctx.game.id) + 1)
    ctx.game.state.put(TURN_ORDER, order)
    ctx.facts["turn"] = order.turn
    prompt = prompts(ctx.world, ctx.game, turn_waits(ctx.game))
    return phrase("{} {}", text, _whose_turn(order)), prompt


def _save(ctx: Context, order: TurnOrder, text: Wording) -> None:
    text, prompt = _put(ctx, order, text)
    ctx.record(text, prompt=prompt)

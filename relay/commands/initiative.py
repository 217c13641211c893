"""A turn order of any names."""

from dataclasses import replace

from relay.parser import Refusal, fold, items_of, rated
from relay.table.command import Who, command
from relay.table.names import new_name, pick, require_commas
from relay.table.pending import holders_of_turn
from relay.table.turn import Turn
from relay.table.values import TURN_ORDER, TurnOrder
from relay.table.wording import echo, listing

MOST_PLACES = 50
Places = tuple[tuple[str, int], ...]


@command("init", "[NAME N, NAME N]", "!init Vex 12, Guard 9", "!init", who=Who.GM_TO_CHANGE)
def init(turn: Turn) -> None:
    """Starts a turn order, highest first, or shows it."""
    if turn.typed.args:
        places = _with_typed(turn, ())
        _save(turn, TurnOrder(places, places[0][0]), f"Turn order: {_listed(places)}.")
    else:
        order = _current(turn)
        turn.facts["turn"] = order.turn
        turn.reply(f"Turn order: {_listed(order.places)}. {_whose_turn(order)}")


@command("init add", "NAME N", "!init add Hound 10", who=Who.GM)
def add(turn: Turn) -> None:
    """Adds to the turn order."""
    order = turn.game.things.get(TURN_ORDER)
    places = _with_typed(turn, order.places if order else ())
    order = replace(order, places=places) if order else TurnOrder(places, places[0][0])
    _save(turn, order, f"Turn order: {_listed(places)}.")


@command("init drop", "NAME", "!init drop Guard", aliases=("init remove",), who=Who.GM)
def drop(turn: Turn) -> None:
    """Takes a name out of the turn order."""
    order = _current(turn)
    if not turn.typed.args:
        raise turn.usage()
    name = pick(turn.typed.args, dict(order.places), "The turn order has no")
    if len(order.places) == 1:
        _end(turn)
        return
    order = _passed(order) if name == order.turn else order
    places = tuple(place for place in order.places if place[0] != name)
    _save(turn, replace(order, places=places), f"{name} leaves the turn order.")


@command("init end", who=Who.GM)
def end(turn: Turn) -> None:
    """Ends the turn order."""
    _current(turn)
    if turn.typed.args:
        raise Refusal("Type just !init end. To pass one turn on, type !next.")
    _end(turn)


@command("next", aliases=("done",))
def next_turn(turn: Turn) -> None:
    """Passes the turn on. A GM may, and so may whoever has it."""
    order = _current(turn)
    if not turn.is_gm and turn.me.number not in holders_of_turn(turn.game, order.turn):
        raise Refusal(f"It is {order.turn}'s turn. Only their player or a GM can pass it on.")
    _save(turn, _passed(order), f"{order.turn} is done.")


def _current(turn: Turn) -> TurnOrder:
    order = turn.game.things.get(TURN_ORDER)
    if order is None:
        raise Refusal("There is no turn order. A GM starts one like this: !init Ann 12, Bob 9")
    return order


def _end(turn: Turn) -> None:
    turn.game.things.put(TURN_ORDER, None)
    turn.facts["turn"] = None
    turn.record("The turn order ends.")


def _with_typed(turn: Turn, places: Places) -> Places:
    for item in items_of(turn.typed.args) or [""]:
        if (place := rated(item)) is None:
            raise turn.usage(f"{echo(item)} needs a name and then a number.")
        character = turn.game.cast.named(place[0])
        if character is None:
            require_commas(place[0])
        name = character.name if character else new_name(place[0])
        if fold(name) in (fold(other) for other, _ in places):
            raise Refusal(f"{name} can have only one place. To move it, !init drop it first.")
        if len(places) >= MOST_PLACES:
            raise Refusal(f"A turn order holds at most {MOST_PLACES} names.")
        places += ((name, place[1]),)
    return tuple(sorted(places, key=lambda place: -place[1]))


def _passed(order: TurnOrder) -> TurnOrder:
    names = [name for name, _ in order.places]
    laps, following = divmod(names.index(order.turn) + 1, len(names))
    return replace(order, turn=names[following], round=order.round + laps)


def _listed(places: Places) -> str:
    return ", ".join(f"{name} {score}" for name, score in places)


def _whose_turn(order: TurnOrder) -> str:
    return f"Round {order.round}: it is {order.turn}'s turn."


def _save(turn: Turn, order: TurnOrder, text: str) -> None:
    turn.game.things.put(TURN_ORDER, order)
    turn.facts["turn"] = order.turn
    holders = listing(map(turn.name_of, holders_of_turn(turn.game, order.turn)), "or")
    turn.record(f"{text} {_whose_turn(order)}", prompt=f"{holders}: !next when it is done.")

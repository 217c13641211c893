"""A turn order of any names."""

from collections.abc import Collection
from dataclasses import replace
from typing import Annotated

from adapters.messages import Phrase
from relay.api import actors
from relay.api.command import Argument, Pane, Parameter, Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.characters import FEW_NPCS, present
from relay.arguments.numbers import amount_of, named_numbers
from relay.arguments.text import Offered
from relay.game.models import TURN_ORDER, AnyCharacter, Fate, Slot, TurnOrder
from relay.parsing.names import has_words, new_name, pick, require_commas, require_no_number
from relay.parsing.text import fold, loose
from relay.procedures import turns
from relay.procedures.waits import prompts, turn_waits
from relay.roster import attendance
from relay.text.form import Form
from relay.text.refusal import Misuse, Refusal
from relay.text.wording import Wording, echo, joined, mentions, phrase
from storage import record

MOST_PLACES = 50
_OTHER_VERBS = {"start", "begin", "new", "roll", "reset", "clear", "delete", "update", "edit"}
Scored = tuple[tuple[Slot, Phrase], ...]  # Each place, with any dice that gave its score.


def _names_in_order(request: Request, _: object = None) -> list[str]:
    order = turns.current(request.game)
    return [each.name for each in order.places] if order else []


class Scores(Argument[Scored]):
    usage = "NAME N, NAME N"
    harmless = True

    def parse(self, draft: Draft, text: str) -> Scored:
        cast, order = draft.game.cast, turns.current(draft.game)
        placed = order.places if order else ()
        names = {fold(each.name) for each in placed}
        typed = named_numbers(
            text, numbered=True, is_known=lambda name: fold(name) in names or bool(cast.named(name))
        )
        if draft.command is not move:
            typed = _with_groups(draft.request, typed, placed)
        # Beside Goblin Boss, Goblin is someone else.
        taken = {each.id for name, _ in typed if (each := cast.named(name))}
        if draft.command is not move:
            taken |= {p.character for p in placed if p.character and cast[p.character].npc}
        scored = []
        for place, number in [
            (self._place(draft.request, name, placed, taken), n) for name, n in typed
        ]:
            amount = amount_of(draft, number, cast[place.character] if place.character else None)
            scored.append((replace(place, score=amount.number), amount.rolled))
        return tuple(scored)

    def _place(
        self, request: Request, name: str, placed: Collection[Slot], taken: set[int]
    ) -> Slot:
        """Return a place, with no score yet, for whomever the name means. Part of a name never
        means a character whose id is in `taken`."""
        game = request.game
        if request.is_gm or request.is_peer:
            character = game.cast.named(name)
        else:
            character = _own_character(request, name)
        if character and (request.is_gm or not character.secret):
            return Slot(character.name, 0, character.id)
        if attendance.has_namesake(request.world, game, name):
            member = attendance.enrolled(
                request.world, game, attendance.find(request.world, game, name)
            )
            return Slot(attendance.lasting_name(game, member), 0, member=member.number)
        if number := _member_called(request, name):
            return Slot(_vetted(name), 0, member=number)
        if same := next((each for each in placed if loose(each.name) == loose(name)), None):
            return same
        character = _character_called(request, name)
        if character and character.id not in taken and (request.is_gm or not character.secret):
            return turns.up_to_date(game, Slot(_vetted(name), 0, character.id))
        return Slot(_vetted(name), 0)

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        request, placed = draft.request, _names_in_order(draft.request)
        if draft.command is move:
            return f"{form.choice('Who', placed)} = {form.name('Score', required=True)}"
        own = [c for c in present(request) if c.name not in placed and actors.controls(request, c)]
        party, npcs = ([c.name for c in own if c.npc == is_npc] for is_npc in (False, True))
        names = form.several("Who", party, start=party)
        names += form.several("NPCs", npcs, folded=len(npcs) > FEW_NPCS)
        dice = form.name("Each rolls", start="d20", required=True)
        with form.section("Or give their own dice or numbers"):
            scores = [(name, form.name(name, example=dice, half=True) or dice) for name in names]
        if request.is_gm or request.is_peer:
            with form.section("Others, such as a lair", folded=True):
                scores += form.pairs("Name", "Score")
        form.require(bool(scores), "Tick at least one character.")
        return ", ".join(f"{name} = {score}" for name, score in scores)


@command("init", "!init Vex 12, Guard d20+2", "!init", title="Start a fight", pane=Pane.DESK)
def init(draft: Draft, scores: Annotated[Scored, Scores()] = ()) -> None:
    """Starts a turn order, highest first, or adds to the one that is running, or shows it.
    A player may add only their own character."""
    if scores:
        add.run(draft, scores)
    else:
        order = _require_order(draft.request)
        draft.facts["turn"] = order.acting.name
        draft.reply(phrase("Turn order: {}. {}", _listed(order), _whose_turn(order)))


@command("init add", "!init add Vex d20+2", title="Add to the turn order")
def add(draft: Draft, scores: Annotated[Scored, Scores("NAME N")]) -> None:
    """Adds to the turn order. A player may add only their own character. After !npc 4x Wolf, the
    name Wolf adds all four, and dice are rolled for each."""
    order, newcomers = turns.current(draft.game), [place for place, _ in scores]
    order = order and turns.released(order, newcomers)
    placed = order.places if order else ()
    _require_named_once(newcomers)
    for new in newcomers:
        if old := _place_of(new, placed):
            raise Refusal(
                "already-in-order",
                "{} has a place already. To change it, a GM types !init move {} N; "
                "for a new order, !init end first.",
                old,
                old,
            )
    if len(placed) + len(newcomers) > MOST_PLACES:
        raise Refusal("order-full", f"A turn order holds at most {MOST_PLACES} names.")
    order = turns.joined(order, newcomers) if order else turns.started(newcomers)
    # Players roll one by one, so until the first turn has passed, the highest so far has it.
    if not (draft.request.is_gm or turns.has_begun(order)) and order.places[0] in newcomers:
        order = turns.started(order.places)
    _save(draft, order, phrase("Turn order: {}.", _listed(order, scores)))


@command(
    "init move",
    "!init move Guard 15",
    title="Move in the turn order",
    aliases=("init set", "init change"),
    who=Who.GM,
    for_peers=True,
)
def move(draft: Draft, scores: Annotated[Scored, Scores("NAME N")]) -> None:
    """Gives a name another place in the turn order. The turn stays where it is, and everyone still
    gets one turn this round."""
    order, moves = _require_order(draft.request), []
    for new, rolled in scores:
        old = _place_of(new, order.places) or _picked(order, new.name)
        # A label goes to whoever has since come to have just that name.
        is_claimed = not (old.character or old.member) and fold(old.name) == fold(new.name)
        place = replace(new if is_claimed else old, name=old.name, score=new.score)
        order = turns.moved(order, old, place)
        moves.append((place, rolled))
    _require_named_once([place for place, _ in moves])
    _save(draft, order, phrase("Turn order: {}.", _listed(order, tuple(moves))))


@command(
    "init drop",
    "!init drop Guard",
    title="Drop from the turn order",
    aliases=("init remove",),
    who=Who.GM,
    for_peers=True,
)
def drop(draft: Draft, name: Annotated[str, Offered("NAME", "Who", _names_in_order)]) -> None:
    """Takes a name out of the turn order."""
    character = draft.game.cast.named(name)
    places = places_of(draft.request, character) if character else []
    text, prompt = remove(draft, places or [_picked(_require_order(draft.request), name)])
    draft.record(text, prompt=prompt)


@command(
    "init end",
    title="End the turn order",
    who=Who.GM,
    for_peers=True,
    if_more="To end someone's turn, type !next. To end the whole order, type just !init end.",
)
def end(draft: Draft) -> None:
    """Ends the turn order."""
    draft.record(remove(draft, _require_order(draft.request).places)[0])


@command("next", title="Next turn", aliases=("done",))
def next_turn(draft: Draft) -> None:
    """Ends the present turn and starts the next. Whoever has the turn may type it, and so may a
    GM."""
    request = draft.request
    order = _require_order(request)
    if not (request.is_gm or request.is_peer) and request.me.number not in turns.holders(
        draft.game, order.acting
    ):
        raise Refusal(
            "not-your-turn",
            "It is {}'s turn. Only their player or a GM can pass it on.",
            order.acting,
        )
    _save(draft, turns.passed(order), phrase("{} is done.", order.acting))


def places_of(request: Request, character: AnyCharacter) -> list[Slot]:
    """Return the character's places in the turn order, or none if there is no order."""
    order = turns.current(request.game)
    return [each for each in order.places if each.character == character.id] if order else []


def remove(draft: Draft, places: Collection[Slot]) -> tuple[Wording, Wording]:
    """Take places out of the order. Return what to tell the table, and the prompt."""
    if (order := turns.without(_require_order(draft.request), places)) is None:
        draft.game.state.put(TURN_ORDER, None, draft.game.scene_key)
        draft.facts["turn"] = None
        return "The turn order ends.", ""
    verb = "leave" if len(places) > 1 else "leaves"
    return _store_order(draft, order, phrase("{} {} the turn order.", mentions(places), verb))


def _with_groups(
    request: Request, typed: list[tuple[str, str]], placed: Collection[Slot]
) -> list[tuple[str, str]]:
    """Put Wolf 1, Wolf 2 and so on in place of Wolf, each with its number or dice. Those that are
    named apart or have a place already are left out."""
    taken = {fold(name) for name in (*(name for name, _ in typed), *(p.name for p in placed))}
    named = []
    for name, number in typed:
        group = [c for c in request.game.cast.in_group(name) if actors.controls(request, c)]
        names = [each.name for each in group if fold(each.name) not in taken]
        if group and not (names or request.game.cast.named(name)):
            raise Refusal(
                "group-placed",
                f"Each {group[0].group} has a place already. To change one, type "
                f"!init move {group[0].name} NUMBER",
            )
        named += [(each, number) for each in names or [name]]
    return named


def _own_character(request: Request, typed: str) -> AnyCharacter:
    """Return the sender's character of that name, or refuse if they have none in play."""
    character = actors.meant(request, typed)
    if character is None:
        only_own = "Only a GM can add that. A player may add their own character, by its name."
        raise Refusal("not-gm", actors.lost_key(request) or only_own)
    return actors.living(character)


def _member_called(request: Request, nick: str) -> int | None:
    """Return the number of whoever has this nick. Someone who has only listened is enrolled."""
    world, game = request.world, request.game
    if number := attendance.by_lasting_name(game, nick):
        return number
    listener = next((one for one in attendance.namesakes(world, game, nick) if one.person), None)
    return attendance.enrolled(world, game, listener).number if listener else None


def _character_called(request: Request, typed: str) -> AnyCharacter | None:
    """Return the only character in play with these whole words in its name. So Odile is Sister
    Odile, but Guard is neither Guardian Angel nor Guard 2."""
    near = {loose(c.name): c for c in request.game.cast.resembling(typed) if c.fate is Fate.PLAYING}
    meant = [c for name, c in near.items() if has_words(c.name, typed) and not name[-1].isdigit()]
    return near.get(loose(typed)) or (meant[0] if len(meant) == 1 else None)


def _vetted(name: str) -> str:
    """Return a new name for a place, unless it looks like a mistyped command or list."""
    verb, *rest = name.split()
    if rest and verb in _OTHER_VERBS:
        raise Misuse("verb-in-name", "{} would become part of a name, so leave it out.", echo(verb))
    require_commas(name)
    return new_name(require_no_number(name))


def _place_of(new: Slot, placed: Collection[Slot]) -> Slot | None:
    """Return the place that has the same owner, or else the same name."""
    owner = new.character, new.member
    owned = (each for each in placed if any(owner) and (each.character, each.member) == owner)
    named = (each for each in placed if fold(each.name) == fold(new.name))
    return next(owned, None) or next(named, None)


def _picked(order: TurnOrder, typed: str) -> Slot:
    """Return the place that a name, perhaps cut short, means, or refuse."""
    places = {each.name: each for each in order.places}
    return places[pick(typed, places, "The turn order has no")]


def _require_named_once(places: list[Slot]) -> None:
    for index, place in enumerate(places):
        if _place_of(place, places[:index]):
            raise Refusal("named-twice", "{} is named twice, and can have only one place.", place)


def _require_order(request: Request) -> TurnOrder:
    order = turns.current(request.game)
    if order is None:
        raise Refusal(
            "no-turn-order",
            "There is no turn order. A GM starts one like this: !init Ann 12, Bob 9",
        )
    return order


def _listed(order: TurnOrder, scores: Scored = ()) -> Wording:
    """Return the names with their scores, and the dice of any that `scores` has just rolled."""
    rolled = {place.name: dice for place, dice in scores}

    def scored(place: Slot) -> Phrase:
        sign = "= " if place.name.split()[-1].isdigit() else ""  # `Rat 3 5` is hard to read.
        return phrase("{} {}{}", place, f"{sign}{place.score}", rolled.get(place.name, ()))

    return joined(", ", map(scored, order.places))


def _whose_turn(order: TurnOrder) -> Wording:
    return phrase("Round {}: it is {}'s turn.", order.round, order.acting)


def _store_order(draft: Draft, order: TurnOrder, text: Wording) -> tuple[Wording, Wording]:
    """Store the order. Return the text with whose turn it is added, and the prompt."""
    if order.began is None:  # A new turn, which begins with the next entry.
        order = replace(order, began=record.last_seq(draft.db, draft.game.id) + 1)
    draft.game.state.put(TURN_ORDER, order, draft.game.scene_key)
    draft.facts["turn"] = order.acting.name
    prompt = prompts(draft.world, draft.game, turn_waits(draft.game))
    return phrase("{} {}", text, _whose_turn(order)), prompt


def _save(draft: Draft, order: TurnOrder, text: Wording) -> None:
    """Store the order, and record an entry that prompts whoever has the turn."""
    text, prompt = _store_order(draft, order, text)
    draft.record(text, prompt=prompt)

"""Splitting the party: opening, changing and ending side scenes, and speaking in one."""

from dataclasses import replace
from typing import Annotated

from relay.api.command import Argument, Command, Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.characters import NewName, PartyNames, before_colon
from relay.arguments.text import Paragraphs
from relay.game import side_scenes
from relay.game.game import Game
from relay.game.models import SIDE_SCENE, AnyCharacter, SideScene, Stay
from relay.game.record import message_of
from relay.game.secrecy import Visibility
from relay.game.side_scenes import MAIN, PRIVATE
from relay.parsing.text import fold, plain
from relay.procedures import lifecycle
from relay.text.refusal import Misuse, Refusal
from relay.text.wording import Wording, echo, joined, mentions, phrase
from storage import record

MOST_RUNNING = 10
MOST_SCENES = 500  # In a game's whole life.
MOST_STAYS = 200  # Entrances into one scene.

NOT_DIRECTED = Refusal(
    "in-out-of-place",
    "Type !in by itself, in a private chat with me, so that only that scene sees it. I passed none "
    "of that on.",
)
_HOW_TO_PLAY = "What its players send me in private goes there, and only they and the GMs see it."


class RunningScene(Argument[SideScene]):
    """A side scene that has not ended, by its whole name."""

    listed = True
    usage = "SCENE"
    if_missing = "Name the side scene; !split lists them."

    def parse(self, draft: Draft, text: str) -> SideScene:
        if scene := side_scenes.named(side_scenes.running(draft.game), text):
            return scene
        raise Refusal(
            "unknown-scene", "No side scene called {} is running. !split lists them.", echo(text)
        )

    def completions(self, request: Request) -> list[str]:
        return [each.name for each in side_scenes.open_to(request.game, request.me.number)]


class SceneName(NewName):
    def parse(self, draft: Draft, text: str) -> str:
        if fold(name := super().parse(draft, text)) in (MAIN, PRIVATE):
            raise Refusal(
                "scene-name-taken", f"!in {name} has a meaning already. Use another name."
            )
        return name


class SceneAndText(Paragraphs):
    usage = "SCENE: TEXT or COMMAND"
    confidential = True
    past_commands = True
    commands_too = True

    def resembles(self, text: str) -> bool:
        return ":" in plain(text) and not text[:1].isdigit()

    def completions(self, request: Request) -> list[str]:
        return RunningScene().completions(request)


@command(
    "split",
    "!split The sewers: Vex, Brick",
    "!split",
    title="Split the party",
    aliases=(
        "splitparty",
    ),  # Each alias here serves someone whose macro or game has the first name.
    who=Who.GM_TO_CHANGE,
    visibility=Visibility.PRIVATE,
    in_the_open=True,
    reserved=False,
    whole_game=True,
)
def split(
    draft: Draft,
    name: Annotated[str, SceneName("SCENE")] = "",
    characters: Annotated[list[AnyCharacter] | None, PartyNames()] = None,
) -> None:
    """Opens a side scene, which only those characters' players and the GMs see. Type it again to
    change who is in it. Alone, it lists your side scenes."""
    if not name:
        draft.reply(_listed(draft.request))
        return
    if not characters:
        raise Misuse("missing-argument", "Name who is in it.")
    if npcs := [each for each in characters if each.npc]:
        raise Refusal("split-npc", "An NPC can be in any scene, so leave out {}.", mentions(npcs))
    if scene := side_scenes.named(side_scenes.running(draft.game), name):
        _change(draft, scene, characters)
    else:
        _open(draft, name, characters)
    players = (draft.game.member(each.player) for each in characters if each.player)
    if silent := [draft.request.name_of(each.number) for each in players if not each.took_part]:
        draft.tell(
            phrase("I will send {} none of it until they have taken part.", mentions(silent))
        )


@command(
    "merge",
    "!merge The sewers",
    title="End a side scene",
    aliases=("rejoin",),
    who=Who.GM,
    visibility=Visibility.PRIVATE,
    in_the_open=True,
    reserved=False,
    whole_game=True,
)
def merge(draft: Draft, scene: Annotated[SideScene, RunningScene()]) -> None:
    """Ends a side scene. Its story stays hidden from the others until you !reveal it."""
    end(draft, scene)
    draft.tip("reveal a scene", f"To show its story to everyone, type !reveal {scene.name}")


@command(
    "in",
    "!in The sewers: The water rises.",
    "!in The sewers: !ask Vex: What do you do?",
    "!in private: !clock Storm 0/4",
    title="",
    aliases=("inside",),
    visibility=Visibility.PRIVATE,
    timeless=True,
    reserved=False,
)
def speak_in(draft: Draft, text: Annotated[str, SceneAndText()]) -> None:
    """Says or does one thing in a side scene, from a private chat. For the whole table, the scene
    is called main. To prepare something from your seat, it is called private."""
    # The engine has already played a well-formed `!in` as the text inside it.
    raise Misuse("usage", "Give the scene's name, a colon, and then what to say or do.")


def directed(typed: Command, text: str) -> tuple[str, str] | None:
    """Return the scene's name and the text for it, if this is a well-formed `!in`."""
    if typed is not speak_in or not before_colon(text.partition("\n")[0])[0]:
        return None
    name, rest = before_colon(text)
    return (fold(name) if fold(name) in (MAIN, PRIVATE) else name, rest) if rest else None


def end(draft: Draft, scene: SideScene) -> None:
    """End a side scene, in an entry of that scene."""
    text = phrase("{} ends the side scene {}.", draft.author, scene.name)
    _save(draft, scene, [], text, "")


def _open(draft: Draft, name: str, characters: list[AnyCharacter]) -> None:
    game = draft.game
    if len(side_scenes.running(game)) >= MOST_RUNNING:
        raise Refusal(
            "too-many-scenes",
            f"{MOST_RUNNING} side scenes are running, which is the limit. !merge one.",
        )
    if len(side_scenes.every(game)) >= MOST_SCENES:
        raise Refusal("too-many-scenes", f"A game has at most {MOST_SCENES} side scenes in all.")
    scene = SideScene(game.state.next_number(SIDE_SCENE), name, ())
    text = phrase("{} opens the side scene {}, for {}.", draft.author, name, mentions(characters))
    _save(draft, scene, characters, text, _HOW_TO_PLAY)
    how = f"To speak or act there, type !in {name}: TEXT or COMMAND. To end it, !merge {name}"
    if draft.request.in_browser:
        how = "To speak or act there, open its tab at the top. To end it, press Merge under Table."
    draft.tip("run a scene", how)


def _change(draft: Draft, scene: SideScene, characters: list[AnyCharacter]) -> None:
    """Make these the characters in a running scene."""
    present = side_scenes.characters_in(draft.game, scene)
    coming = [each for each in characters if each not in present]
    going = [each for each in present if each not in characters]
    if not (coming or going):
        raise Refusal("same-scene", "{} has just {} already.", scene.name, mentions(present))
    if len(scene.stays) + len(coming) > MOST_STAYS:
        raise Refusal(
            "scene-full", f"A side scene can be entered {MOST_STAYS} times. Open another one."
        )
    moves = [
        phrase("{} {}{} {}.", mentions(who), verb, "" if who[1:] else "s", scene.name)
        for verb, who in (("leave", going), ("join", coming))
        if who
    ]
    _save(draft, scene, characters, joined(" ", moves), _HOW_TO_PLAY if coming else "")


def _save(
    draft: Draft, scene: SideScene, characters: list[AnyCharacter], text: Wording, prompt: Wording
) -> None:
    """Store the scene with just these characters in it, and record that there. Whoever leaves gets
    that entry too, as the last that they see."""
    before = side_scenes.readers_of(draft.game, scene)
    draft.enter_scene(scene.number)
    game, wanted = draft.game, {each.id for each in characters}
    seq, present = record.last_seq(draft.db, game.id) + 1, {s.character for s in scene.present}
    stays = [
        replace(stay, last=seq) if stay.last is None and stay.character not in wanted else stay
        for stay in scene.stays
    ]
    stays += (Stay(each.id, seq) for each in characters if each.id not in present)
    for character in characters:
        game.cast.rely_on(character)
    lifecycle.leave_scene(game, present - wanted if wanted else None)
    game.state.put(SIDE_SCENE, scene := replace(scene, stays=tuple(stays)), scene.number)
    line = draft.record(text, prompt=prompt)
    after = side_scenes.readers_of(game, scene)
    for member in (each for each in before if each not in after):
        said = message_of(line)
        gone = "What you send me in private no longer goes there."
        told = replace(said, spans=joined("\n", [said.spans, gone]))
        draft.replies.result_to(game, game.member(member), told, line)


def _listed(request: Request) -> Wording:
    """Return the running side scenes that are open to the sender, each with its characters."""
    game = request.game
    scenes = side_scenes.open_to(game, request.member.number) if request.member else []
    listed = joined("; ", (_described(game, each) for each in scenes))
    if listed:
        return phrase("Side scenes: {}.", listed)
    how = f"There are no side scenes. Open one like this: {split.examples[0]}"
    return how if request.is_gm else "You are in no side scene."


def _described(game: Game, scene: SideScene) -> Wording:
    return phrase("{} ({})", scene.name, mentions(side_scenes.characters_in(game, scene)))

"""Text that a chat program sent as several messages, because it was pasted or too long for one.

Only the first has the command or the opening mark. So that the rest is no less private, the rest of
a command goes to nobody, and an aside or a spoiler that was cut goes on in the next message.

The same holds, even within one message, for prose after a GM's `!command NAME:` that was refused.
It may be the items of a mistyped `!draw set`, or more of a `!gm note`.
"""

from relay.commands.context import Context
from relay.engine.reading import Part, Talk, is_for_table, takes_private_lines
from relay.parsing.prose import marks_left_open
from relay.parsing.verbs import command_in

REST_OF_A_COMMAND = (
    "That may be the rest of your private text, which came in pieces, so nobody got it. Start each "
    "line with the command, or if it is for the table, send it again in ten seconds."
)
AFTER_A_REFUSAL = (
    "The lines after that command may be more of it, so nobody got them. Send them again."
)


class Continuations:
    def __init__(self) -> None:
        self._private: set[int] = set()  # Players whose next words may be more of a command.
        self._open_marks: dict[int, str] = {}  # By player.

    def with_marks(self, ctx: Context, line: str) -> str:
        """The line, opening what the last one left open, and closing a spoiler that it cuts."""
        heard, opening = ctx.incoming, self._open_marks.pop(ctx.player.id, "")
        if opening and heard.continues and not command_in(line, ctx.world.prefix, heard.bot_nick):
            line = opening + line
        if heard.cut:
            self._open_marks[ctx.player.id], closing = marks_left_open(line)
            line += closing
        return line

    def is_rest_of_command(self, ctx: Context, parts: list[Part]) -> bool:
        heard, player = ctx.incoming, ctx.player.id
        if not heard.continues:
            self._private.discard(player)
        is_rest = player in self._private and any(isinstance(part, Talk) for part in parts)
        if any(takes_private_lines(p) or (heard.cut and not is_for_table(p)) for p in parts):
            self._private.add(player)
        return is_rest

    def holds_back(self, ctx: Context, refused: Part, following: list[Part]) -> bool:
        """Whether what follows a refused part is not to be played."""
        if isinstance(refused, Talk) or not (ctx.is_gm and ":" in refused.text):
            return False
        self._private.add(ctx.player.id)
        return bool(following) and isinstance(following[0], Talk)

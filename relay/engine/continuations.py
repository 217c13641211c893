"""Text that a chat program sent as several messages, because it was pasted or too long for one.

Only the first has the command or the opening mark. So that the rest is no less private, the rest of
a command goes to nobody, and an aside or a spoiler that was cut goes on in the next message.
"""

from relay.commands.context import Context
from relay.engine.reading import Part, Talk, confides, is_for_table
from relay.parsing.prose import marks_left_open
from relay.parsing.verbs import command_in

REST_OF_A_COMMAND = (
    "That may be the rest of your private text, which came in pieces, so nobody got it. Start each "
    "line with the command, or if it is for the table, send it again in ten seconds."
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
        if any(confides(part) or (heard.cut and not is_for_table(part)) for part in parts):
            self._private.add(player)
        return is_rest

"""The chronicle as Markdown and as BBCode."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from relay.archive import chronicle
from relay.archive.chronicle import Entry, Heading, Passage, Prose
from relay.table.game import Game
from relay.table.record import LineKind
from relay.table.wording import bbcode_text

_MARKDOWN_SYNTAX = re.compile(
    r"[\\`*_\[\]<>#|~&$^{]"
    r"|^[-+=:]"  # These start a list, a rule or a table.
    r"|@|:(?=//)|(?<=www)\.",  # Many renderers make links of bare addresses.
    re.IGNORECASE,
)
_LIST_NUMBER = re.compile(r"^([0-9]+)([.)])")


def markdown_text(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text.strip()))


@dataclass(frozen=True)
class Markup:
    """How one language spells each thing, with {} for the text."""

    escape: Callable[[str], str]
    headings: tuple[str, str, str]
    bold: str
    italic: str
    struck: str
    set_apart: str
    line_break: str

    def write(self, game: Game) -> Iterator[str]:
        yield self.headings[0].format(self.escape(game.name)) + "\n"
        about = f"A game of {game.system.title}. {chronicle.provenance(game)}"
        yield f"\n{self.italic.format(self.escape(about.strip()))}\n"
        for passage in chronicle.whole(game):
            yield f"\n{self._passage(passage)}\n"

    def _passage(self, passage: Passage) -> str:
        match passage:
            case Heading(depth=depth, title=title, subtitle=subtitle):
                both = f"{title}: {subtitle}" if subtitle else title
                return self.headings[depth].format(self.escape(both))
            case Prose():
                return self._prose(passage)
            case Entry():
                return self._entry(passage)

    def _prose(self, prose: Prose) -> str:
        speaker = self.escape(prose.speaker)
        player = f" ({self.escape(prose.player)})" if prose.player else ""
        text = self.line_break.join(map(self.escape, prose.lines))
        if prose.kind.acted_out:
            return self.italic.format(f"{speaker}{player} {text}")
        return f"{self.bold.format(speaker)}{player}: {text}"

    def _entry(self, entry: Entry) -> str:
        text = self.escape(f'{entry.text} "{entry.purpose}"' if entry.purpose else entry.text)
        if entry.struck:
            text = f"(struck) {self.struck.format(text)}"
        number = f"#{entry.number}"
        return self.set_apart.format(
            f"{self.bold.format(number) if entry.kind is LineKind.ROLL else number} {text}"
        )


MARKDOWN = Markup(
    markdown_text,
    headings=("# {}", "## {}", "### {}"),
    bold="**{}**",
    italic="*{}*",
    struck="~~{}~~",
    set_apart="> {}",
    line_break="  \n",
)
BBCODE = Markup(
    bbcode_text,
    # Forums agree on no tag for a heading, nor on the units of [size].
    headings=("[b][u]{}[/u][/b]", "[b][u]{}[/u][/b]", "[u]{}[/u]"),
    bold="[b]{}[/b]",
    italic="[i]{}[/i]",
    struck="[s]{}[/s]",
    set_apart="[quote]{}[/quote]",
    line_break="\n",
)

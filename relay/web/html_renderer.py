"""Spans as HTML. All text is escaped here, and all that users named or typed is isolated.

A post becomes paragraphs and quotations. All else is made of elements that may stand inside a
paragraph, and the stylesheet lays them out.
"""

from html import escape

from adapters.messages import (
    EDITED,
    NEWLINE,
    CommandRef,
    Comment,
    Dice,
    Flag,
    Name,
    Phrase,
    Punctuation,
    RollOff,
    Span,
    Speaker,
    Verdict,
)
from adapters.rendering import PLAIN, Renderer, defused
from adapters.runs import paragraphs_in
from relay.archive.chronicle import ChronicleEntry, ChronicleProse
from relay.game.record import LineKind

MOST_TOTALS_SHOWN = 4
_OUTCOME = {True: " success", False: " failure", None: ""}


class HtmlRenderer(Renderer):
    bold = "<strong>{}</strong>"
    italic = "<em>{}</em>"
    struck = "<del>{}</del>"
    code = "<code>{}</code>"

    def entry(self, entry: ChronicleEntry) -> str:
        """Render an entry. A roll has its roll-offs side by side, but an undo that repeats them
        does not."""
        if entry.kind is not LineKind.ROLL:
            return self.phrase(entry.spans)
        return "".join(
            self._side_by_side(span) if isinstance(span, RollOff) else self.span(span)
            for span in entry.spans
            if not isinstance(span, Punctuation)
        )

    def prose(self, prose: ChronicleProse, lead: str = "") -> str:
        """Render a post as paragraphs and quotations. `lead` is HTML that starts the first."""
        blocks = []
        for quoted, lines in paragraphs_in(prose.lines):
            text = "<br>".join(self._sentence(line, prose.roll) for line in lines)
            if quoted:
                blocks += [f'<p dir="auto">{lead}</p>'] if lead else []
                blocks.append(f'<blockquote dir="auto"><p>{text}</p></blockquote>')
            else:
                blocks.append(f'<p dir="auto">{lead}{text}</p>')
            lead = ""
        return "\n".join(blocks)

    def address(self, link: str) -> str:
        link = escape(link)
        return f'<a href="{link}" rel="nofollow noopener noreferrer" dir="ltr">{link}</a>'

    def caption(self, comment: Comment) -> str:
        """Render a comment that stands by itself, and so needs no quotes."""
        return (self.covered if comment.spoiler else self.escaped)(comment.text)

    def span(self, span: Span) -> str:
        match span:
            case str() if span == NEWLINE:
                return "<br>"
            case Flag() if span == EDITED:
                return f"<small>{super().span(span)}</small>"
            case CommandRef():  # Firefox would break a line after its "!".
                return f'<span class="verb">{super().span(span)}</span>'
            case Name():
                return self.isolated(span.text)
            case Speaker():
                return self.isolated(PLAIN.span(span))
        return super().span(span)

    def escaped(self, text: str) -> str:
        return escape(text)

    def isolated(self, text: str) -> str:
        return f"<bdi>{escape(text)}</bdi>"

    def quoted(self, text: str) -> str:
        return f'“<i dir="auto">{escape(defused(text))}</i>”'

    def covered(self, text: str) -> str:
        """Render a spoiler behind a checkbox, which works by keyboard and needs no script."""
        return (
            '<label class="spoiler">'
            '<input type="checkbox" class="unseen" aria-label="Show spoiler">'
            '<span class="cover" aria-hidden="true"></span>'
            f"<span hidden>{escape(text)}</span></label>"
        )

    def verdict(self, verdict: Verdict) -> str:
        return f'<b class="verdict{_OUTCOME[verdict.success]}">{self.wording(verdict.text)}</b>'

    def _sentence(self, spans: Phrase, roll: ChronicleEntry | None) -> str:
        def write(span: Span) -> str:
            return self._inline(span, roll) if roll and isinstance(span, Dice) else self.span(span)

        return self.phrase(spans, write)

    def _inline(self, dice: Dice, roll: ChronicleEntry) -> str:
        """Render dice that were rolled inside prose, with their entry's number."""
        text = self.phrase(dice.spans)
        if roll.struck:
            text = f'<b class="mark">Struck</b> <s>{text}</s>'
        elif len(dice.totals) <= MOST_TOTALS_SHOWN:  # Screen readers get the totals from the text.
            totals = (f'<b class="total" aria-hidden="true">{each:d}</b>' for each in dice.totals)
            text = "".join(totals) + text
        standing = " struck" if roll.struck else _OUTCOME[dice.success]
        number = f"<small>{roll.reference}</small>"
        return f'<span class="inline{standing}" dir="ltr">{text} {number}</span>'

    def _side_by_side(self, roll_off: RollOff) -> str:
        mark = "Wins round" if roll_off.score else "Winner"
        first, second = (
            f'<span class="side winner">{self._side(side)} <b class="label">{mark}</b></span>'
            if index == roll_off.winner
            else f'<span class="side">{self._side(side)}</span>'
            for index, side in enumerate((roll_off.first, roll_off.second))
        )
        score = "{:d}–{:d}".format(*roll_off.score) if roll_off.score else "<i>vs</i>"
        return f'<span class="roll-off">{first} <span class="tally">{score}</span> {second}</span> '

    def _side(self, spans: Phrase) -> str:
        """Render one side of a roll-off, with its leading name in bold."""
        match spans:
            case (Name() as name, Punctuation(), *rest):
                return f'<b class="name">{self.span(name)}</b> {self.phrase(tuple(rest))}'
        return self.phrase(spans)


HTML = HtmlRenderer()

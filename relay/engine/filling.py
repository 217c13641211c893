"""A command's form: each argument's type asks for its own part of it."""

from dataclasses import replace

from adapters.messages import Invocation, Scope
from relay.api.command import Command, Pane
from relay.api.draft import Draft
from relay.api.request import Request
from relay.text.form import MORE, Alternative, Form


def fill(request: Request, command: Command, form: Form) -> tuple[Draft, list[Alternative]]:
    """Add the command's fields to the form. Return the draft, which knows whom it is about, and
    what its values would send: first the command itself, and then any alternatives. It only reads.
    """
    draft = Draft(request, command)
    texts = {each.name: each.type.fill(draft, form, each) for each in command.parameters}
    with form.section("" if command.pane is Pane.SHEET or command.in_the_open else MORE):
        comment = form.text("What for", example="optional") if command.takes_comment else ""
    acting = draft.request.acting.name if draft.request.acting else ""
    given = {name: text for name, text in texts.items() if text}
    scope = Scope(command.adds) if command.adds else None
    own = Invocation(command.name, given, None, acting, scope=scope)
    return draft, [
        replace(each, invocation=replace(each.invocation, comment=comment))
        for each in (Alternative(command.title, own), *form.alternatives)
    ]

"""Names that a client puts into a message: of a person who is mentioned, a channel or a file.

Somebody else chose such a name, and the engine would read it as the sender's own words. So a nick
like `[[d20]]` or `!forget me` loses whatever could start a roll, a command or an item of a list.
A network with mentions reports its nicks in this form too, so that a mention finds its person.
"""

import re
from itertools import dropwhile

_MARK = re.compile(
    r"""[<>":#=@~!,;|＜＞＂：＃＝＠～！，；｜、\u037e]"""
    r"|[\[(`［（｀\u1fef](?!\w)"  # One before a word is harmless, as in `Ann (she/her)`.
    r"|^(?![\w\[(])[!-~！-～]"  # Any symbol may be the prefix of commands.
)


def inert(name: str) -> str:
    shown = "".join(dropwhile(lambda each: each == " " or not each.isprintable(), name))
    return _MARK.sub("_", " ".join(shown.split()))


def attachment(kind: str, name: str) -> str:
    return f"[{kind}: {inert(name)}]"

"""A defined game's rules as `!rules` tells them."""

from adapters.rendering import defused
from relay.game.system import Topic
from relay.systems.defined.fields import starting_rule
from relay.systems.defined.reading.sheets import RATINGS
from relay.text.wording import listing
from rules.defined.definition import (
    NEED,
    After,
    Consequence,
    ContestRule,
    Definition,
    Formulas,
    MeterRule,
    Option,
    Result,
    Roll,
    SequenceRule,
    StageRule,
    StatRule,
)

_ANY_SHEET = Topic(
    "sheets",
    house="A sheet holds any whole numbers, and meters such as HP 9/12. Its player changes it with "
    "!set and !meter, and every change is on the record.",
    also=("ratings",),
)
_ANY_DICE = Topic(
    "rolls",
    house="A rating or a meter stands for its number in any dice, as in !roll 2d6+cool. A GM can "
    "!call for dice, and name the table's usual rolls with !macro table.",
    also=("checks",),
)


def topics_of(game: Definition) -> list[Topic]:
    topics = [Topic(roll.name, _roll(roll, roll is game.rolls[0])) for roll in game.rolls]
    characters = Topic("characters", _characters(game), also=("stats", "ratings"))
    topics.append(_ANY_SHEET if game.free_form else characters)
    if not game.rolls:
        topics.append(_ANY_DICE)
    if game.meters:
        told = " ".join(map(_meter, game.meters))
        topics.append(Topic("meters", f"{told} See !help meter for how to change one."))
    topics += [Topic(name, _sequence(rule)) for name, rule in game.sequences.items()]
    return topics + [
        Topic(f"formulas of {r.name}", _formulas(r), listed=False)
        for r in game.rolls
        if r.help and _formulas(r)
    ]


def _roll(roll: Roll, is_check: bool) -> str:
    """Explain a roll. Formulas are hard on a player, so they are given only if it has no help."""
    foe = f", {'ending' if roll.needs_foe else 'which may end'} in at NAME" * roll.at_foe
    how = f"Type !{'check' if is_check else roll.name}{foe}."
    if roll.afters:
        how += f" Once it is rolled, {listing((f'!{w}' for w in roll.afters), 'or')} can amend it."
    how += " To make it against someone, type !vs." if roll.contest else ""
    if not roll.help:
        return " ".join(filter(None, [defused(roll.say), how, _formulas(roll)]))
    options = f" It may end in {listing(roll.options, 'or', most=20)}." if roll.options else ""
    details = f" For the details, type !rules formulas of {roll.name}" if _formulas(roll) else ""
    return " ".join(filter(None, [roll.help, defused(roll.say), f"{how}{options}{details}"]))


def _formulas(roll: Roll) -> str:
    options = (f"{word}: {_option(option)}" for word, option in roll.options.items())
    need = {} if roll.need is None else {NEED: roll.need}
    sections = {
        "Unless they are typed": _steps(need | dict(roll.takes)),
        "Steps": _steps(roll.steps),
        "Options": "; ".join(options),
        "The first result that fits": "; ".join(map(_result, roll.results)),
        "Notes": "; ".join(f"{note} if {test}" for note, test in roll.notes.items()),
        "After the dice fall": "; ".join(f"{w}: {_after(each)}" for w, each in roll.afters.items()),
        "In a contest": _contest(roll.contest) if roll.contest else "",
    }
    return " ".join(f"{heading}: {text}." for heading, text in sections.items() if text)


def _steps(steps: Formulas) -> str:
    return ", ".join(f"{name} is {formula}" for name, formula in steps.items())


def _does(does: Consequence) -> str:
    parts = [f"adds {formula} to {meter}" for meter, formula in does.adds.items()]
    parts += [f"sets {meter} to {formula}" for meter, formula in does.sets.items()]
    parts += [f"draws from {does.draw}"] if does.draw else []
    return ", ".join([*parts, f"begins {does.begin}"] if does.begin else parts)


def _after(after: After) -> str:
    test = "" if after.test is None else f"if {after.test}"
    times = f"up to {after.times} times" if after.times > 1 else ""
    takes = f"with {listing(after.takes)}" if after.takes else ""
    parts = [test, times, takes, _steps(after.steps), _does(after.does)]
    return ", ".join(filter(None, parts)) or "no change"


def _contest(rule: ContestRule) -> str:
    tie = "a tie is a draw" if rule.tie is None else f"the {rule.tie.name.lower()} wins a tie"
    parts = [f"the higher {', then '.join(map(str, rule.by))} wins", tie]
    parts += [f"it takes {rule.wins} wins"] if rule.wins > 1 else []
    parts += [f"an exchange is worth {rule.worth}"] if rule.worth != 1 else []
    return "; ".join([*parts, f"losing one {_does(rule.loser)}"] if rule.loser.formulas else parts)


def _sequence(rule: SequenceRule) -> str:
    when = "" if rule.when is None else f"It begins as {rule.when} becomes true. "
    stages = " ".join(f"{name}: {_stage(stage)}." for name, stage in rule.stages.items())
    return defused(f"{when}A GM can type !begin NAME: {rule.name}. Its stages are these. {stages}")


def _stage(stage: StageRule) -> str:
    parts = [
        stage.say.rstrip("."),
        _does(stage.does),
        stage.roll and f"waits for a {stage.roll} roll",
    ]
    parts += [f"{result} leads to {name}" for result, name in stage.then.items()]
    parts += [f"{test} leads to {name}" for name, test in stage.until.items()]
    for word, choice in stage.choices.items():
        test = "" if choice.test is None else f"needs {choice.test}"
        does = [test, _does(choice.does), choice.then and f"leads to {choice.then}"]
        who = "the GM's choice" if stage.by_gm else "the choice"
        parts.append(f"{who} {word} {', '.join(filter(None, does)) or 'changes nothing'}")
    return "; ".join(filter(None, [*parts, "" if stage.waits else "it ends here"]))


def _stat(name: str, own: StatRule, game: Definition) -> str:
    """Return a sentence on how a stat differs from the others, if it does."""
    usual, parts = game.ratings, []
    if (own.lowest, own.highest) != (usual.lowest, usual.highest):
        parts.append(f"runs from {own.lowest} to {own.highest}")
    parts += ["is written as a die"] if own.die and not usual.die else []
    parts += [f"is rolled on {own.roll}"] if own.roll not in (None, usual.roll) else []
    parts += [] if own.start is None else [f"is {own.start} until it is given a value"]
    return f"{name} {listing(parts)}." if parts else ""


def _option(option: Option) -> str:
    return ", ".join(filter(None, [_steps(option.steps), _does(option.does)])) or "no change"


def _result(result: Result) -> str:
    text = f"otherwise {result.name}" if result.test is None else f"{result.name} if {result.test}"
    return f"{text} ({does})" if (does := _does(result.does)) else text


def _characters(game: Definition) -> str:
    rule = game.ratings
    sentences = [f"{group}: {listing(stats, most=100)}." for group, stats in game.groups.items()]
    grouped = {stat for stats in game.groups.values() for stat in stats}
    if alone := [stat for stat in game.stats if stat not in grouped]:
        sentences.append(f"{'Others' if grouped else 'Stats'}: {listing(alone, most=100)}.")
    if rule.open:
        sentences.append("Name stats of your own as you make a character.")
    if (rule.lowest, rule.highest) != (RATINGS[0], RATINGS[-1]):
        sentences.append(f"A rating runs from {rule.lowest} to {rule.highest}.")
    if rule.highest_added != rule.highest:
        sentences.append(f"One that you add can go up to {rule.highest_added}.")
    sentences += ["A rating is written as a die, such as d8."] if rule.die else []
    sentences += [_stat(name, own, game) for name, own in game.stats.items()]
    sentences += [starting_rule(game), "A stat that was not given is 0." if game.stats else ""]
    return " ".join(filter(None, sentences)) or "A character has no ratings."


def _meter(meter: MeterRule) -> str:
    start = "full" if meter.start is None else f"at {meter.start}"
    name = f"{meter.name}, a clock of the whole table," if meter.shared else meter.name
    ends = {"full": meter.full, "empty": meter.empty}
    words = "".join(f" When {end}: {text.rstrip('.')}." for end, text in ends.items() if text)
    words += f" Reaching its top {_does(meter.when_full)}." if meter.when_full.formulas else ""
    words += " From its top it starts again, with what is left over." if meter.wraps else ""
    words += " Players may move it." if meter.by_anyone else ""
    words += f" It takes any loss of {meter.shields} first." if meter.shields else ""
    span = f"runs from {meter.minimum} to {meter.maximum} and starts {start}"
    if meter.given:
        span = f"is each character's own to give, as in !meter {meter.name} 10"
    return defused(f"{name} {span}.{words}")

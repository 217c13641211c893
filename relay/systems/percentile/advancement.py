"""Spending an advance in the percentile game."""

from relay.game.system import Advancement, Revised, Situation
from relay.parsing.names import matches
from relay.systems.percentile import lookup, talents
from relay.systems.percentile.lookup import Hero
from relay.text.form import Form, Labels
from relay.text.refusal import Misuse, Refusal
from relay.text.wording import listing
from rules import percentile
from rules.core import DiceSource
from rules.percentile import Sheet


class PercentileAdvancement(Advancement[Sheet]):
    def spend(self, now: Situation, character: Hero, text: str, dice: DiceSource) -> Revised[Sheet]:
        sheet, house = character.sheet, now.house
        word, _, rest = text.partition(" ")
        if word.lower() == "talent":
            talent, skill = talents.read(character, rest)
            sheet = percentile.add_talent(sheet, talent, skill)
            return Revised(sheet, f"the talent {talent} ({skill})")
        if word.lower() == "new":
            if not rest:
                raise Misuse("missing-skill", "Name the new skill.")
            skill = lookup.fresh(rest, sheet)
            sheet, die = percentile.learn(sheet, skill, house, dice)
            rolled = "" if die is None else f" (rolled {die:02})"
            return Revised(sheet, f"the new skill {skill} {sheet.skills[skill]}{rolled}")
        text = text.removesuffix("+10").strip()
        if not matches(text, [*lookup.names(sheet), lookup.STAY_CONSCIOUS]):
            skills = listing(sheet.skills, "or")
            raise Refusal(
                "unknown-name", f"Improve {skills}, or learn something with !advance new SKILL"
            )
        skill = lookup.skill(character, text)
        improved = percentile.improve(sheet, skill, house)
        change = f"{skill} goes from {sheet.skills[skill]} to {improved.skills[skill]}"
        return Revised(improved, change)

    def fill(self, form: Form, now: Situation, character: Hero) -> str:
        skills = {name: f"Improve {name} {n}" for name, n in character.sheet.skills.items()}
        chosen = form.choice(
            "Spend it on", Labels(skills | {"#new": "A new skill", "#talent": "A new talent"})
        )
        if chosen == "#new":
            return f"new {form.name('Name of the skill', required=True)}"
        return (
            f"talent {talents.ask_for_talent(form, character)}" if chosen == "#talent" else chosen
        )

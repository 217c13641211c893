title: Twenty-Sided Checks
credit: >
  This work includes material taken from the System Reference Document 5.1 ("SRD 5.1") by Wizards
  of the Coast LLC and available at https://dnd.wizards.com/resources/systems-reference-document.
  The SRD 5.1 is licensed under the Creative Commons Attribution 4.0 International License
  available at https://creativecommons.org/licenses/by/4.0/legalcode.
also: [dnd, 5e, D&D, dnd5e, dnd 5e, D&D 5e]
stats:
  Modifiers: [Strength, Dexterity, Constitution, Intelligence, Wisdom, Charisma]
# The six modifiers stop at 10, so that a score of 16 is refused, and not taken for +16. Add skills,
# saves and weapons with their whole bonus, up to 20.
ratings: {from: -5, to: 10, open: {to: 20}}
rolls:
  check:
    help: >
      Roll a d20 and add a modifier, which is what a sheet holds in place of a score. Give the
      difficulty as need, or leave it out to get just the total.
    steps:
      die: d20
      total: die + stat + bonus
    options:
      advantage: {die: 2d20kh1}
      disadvantage: {die: 2d20kl1}
      adv: {die: 2d20kh1}
      dis: {die: 2d20kl1}
    results:
      Success: total >= need
      Failure: {if: otherwise, fails: yes}
  attack:
    help: Give the armor class as need. A natural 20 always hits, and a natural 1 never does.
    steps:
      die: d20
      total: die + stat + bonus
    options:
      advantage: {die: 2d20kh1}
      disadvantage: {die: 2d20kl1}
      adv: {die: 2d20kh1}
      dis: {die: 2d20kl1}
    results:
      Critical hit:
        if: die = 20
        say: Roll the damage dice twice.
      Natural 1: {if: die = 1, fails: yes}
      Hit: total >= need
      Miss: {if: otherwise, fails: yes}

title: Twenty-Sided Checks
credit: >
  This work includes material taken from the System Reference Document 5.1 ("SRD 5.1") by Wizards
  of the Coast LLC and available at https://dnd.wizards.com/resources/systems-reference-document.
  The SRD 5.1 is licensed under the Creative Commons Attribution 4.0 International License
  available at https://creativecommons.org/licenses/by/4.0/legalcode.
also: [dnd, 5e, D&D, dnd5e, dnd 5e, D&D 5e]
stats:
  Modifiers: [Strength, Dexterity, Constitution, Intelligence, Wisdom, Charisma]
  AC: {start: 10 + Dexterity, from: 0, to: 40}
# The six modifiers stop at 10, so that a score of 16 is refused, and not taken for +16. Add skills,
# saves and weapons with their whole bonus, up to 20.
ratings: {from: -5, to: 10, open: {to: 20}}
meters:
  HP: {given: yes, empty: down}
  Temp: {max: 99, start: 0, shields: HP}    # Temporary hit points.
  Saved: {max: 3, start: 0}                 # Death saves, made and failed.
  Failed: {max: 3, start: 0}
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
    contest:
      by: [total]
  attack:
    like: check
    help: >
      Roll against a foe's armor class, and on a hit take the weapon's damage off its hit points, as
      in !attack str weapon 1d8+3 at Goblin. With no foe, give the armor class as need. A natural 20
      always hits and doubles the damage dice, and a natural 1 never does.
    takes: {weapon: 0}
    need: foe.AC
    results:
      Critical hit:
        if: die = 20
        say: The damage dice count twice.
        add:
          foe.HP: -highest(weapon + again(weapon), 0)
          foe.Failed: if(weapon > 0 and foe.HP = 0, 2, 0)
      Natural 1: {if: die = 1, fails: yes}
      Hit:
        if: total >= need
        add:
          foe.HP: -highest(weapon, 0)
          foe.Failed: weapon > 0 and foe.HP = 0
      Miss: {if: otherwise, fails: yes}
  damage:
    help: >
      Deal damage with no attack roll, as in !damage 8d6 at Goblin. Temporary hit points go first,
      and someone at 0 hit points fails a death save.
    takes: {amount: 0}
    steps:
      total: highest(amount, 0)
    hide: [total]
    results:
      Dealt:
        if: otherwise
        add: {foe.HP: -total, foe.Failed: total > 0 and foe.HP = 0}
  heal:
    like: damage
    help: Give someone else hit points, as in !heal 1d8+3 at Kira. For your own, type !hp +1d8.
    results:
      Healed: {if: otherwise, add: {foe.HP: total}}
  death:
    like: check
    help: >
      At 0 hit points, roll a d20 on each of your turns. 10 or more succeeds. Three successes make
      you stable, and three failures kill you. A 1 is two failures, and a 20 gives you 1 hit point.
    steps:
      total: die + bonus
    results:
      Natural 20: {if: die = 20, add: {HP: 1}}
      Natural 1: {if: die = 1, fails: yes, add: {Failed: 2}}
      Success: {if: total >= 10, add: {Saved: 1}}
      Failure: {if: otherwise, fails: yes, add: {Failed: 1}}
  stabilize:
    like: check
    help: Give first aid to someone who is dying, with Medicine or Wisdom against 10.
    results:
      Success:
        if: total >= 10
        add: {foe.Saved: 3 * (foe.HP = 0)}
      Failure: {if: otherwise, fails: yes}
sequences:
  dying:
    when: HP = 0
    stages:
      down:
        say: is unconscious and dying
        set: {HP: 0, Saved: 0, Failed: 0}
        roll: death
        until: {back: HP > 0, dead: Failed >= 3, stable: Saved >= 3}
      stable:
        say: is stable, and wakes with 1 hit point in 1d4 hours
        set: {Saved: 0, Failed: 0}
        until: {back: HP > 0, worse: Failed > 0}
      worse:
        say: is dying again
        set: {Saved: 0}
        roll: death
        until: {back: HP > 0, dead: Failed >= 3, stable: Saved >= 3}
      back: {say: is conscious again, set: {Saved: 0, Failed: 0}}
      dead: {say: has died}

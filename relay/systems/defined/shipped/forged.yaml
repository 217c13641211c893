title: Forged in the Dark
credit: >
  This work is based on Blades in the Dark (found at http://www.bladesinthedark.com/), product of
  One Seven Design, developed and authored by John Harper, and licensed for our use under the
  Creative Commons Attribution 3.0 Unported license (http://creativecommons.org/licenses/by/3.0/).
also: [blades, Blades in the Dark, bitd, fitd]
stats:
  Insight: [Hunt, Study, Survey, Tinker]
  Prowess: [Finesse, Prowl, Skirmish, Wreck]
  Resolve: [Attune, Command, Consort, Sway]
ratings: {from: 0, to: 4, open: yes}
meters:
  Stress: {max: 9, start: 0, full: add 1 to Trauma and set Stress to 0}
  Trauma: {max: 4, start: 0, full: must retire}
  Heat: {max: 9, start: 0, shared: yes, full: the wanted level rises}
rolls:
  action:
    help: >
      Roll a die for each dot in the action and read the best, or with no dice the worse of two.
      A 6 succeeds, two are a critical, and a 4 or 5 succeeds with a consequence. A push adds a die
      for 2 stress. Help from a friend or a devil's bargain is bonus 1.
    steps:
      pool: stat + bonus
      dice: if(pool > 0, (pool)d6, 2d6kl1)
    options:
      push: {pool: stat + bonus + 1, add: {Stress: 2}}
    results:
      Critical:
        if: count(dice = 6) >= 2
        say: You do it, with more effect.
      Success: highest(dice) = 6
      Partial success:
        if: highest(dice) >= 4
        say: You do it, and there is a consequence.
      Bad outcome: {if: otherwise, fails: yes}
  resist:
    help: >
      To resist a consequence, roll a die for each action of the attribute that has a dot. It costs
      six stress, less the best die, and two sixes clear one.
    steps:
      pool: count(group > 0) + bonus
      dice: if(pool > 0, (pool)d6, 2d6kl1)
    results:
      Critical:
        if: count(dice = 6) >= 2
        add: {Stress: -1}
      Resisted:
        if: otherwise
        add: {Stress: 6 - highest(dice)}
  fortune:
    help: >
      To see how something goes that nobody controls, roll a number of dice and read the best. A 6
      is good, two are exceptional, a 4 or 5 is mixed, and less is poor.
    steps:
      dice: if(stat + bonus > 0, (stat + bonus)d6, 2d6kl1)
    results:
      Exceptional: count(dice = 6) >= 2
      Good: highest(dice) = 6
      Mixed: highest(dice) >= 4
      Poor: {if: otherwise, fails: yes}

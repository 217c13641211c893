title: Four Fate Dice
credit: >
  This work is based on Fate Core System and Fate Accelerated Edition (found at
  http://www.faterpg.com/), products of Evil Hat Productions, LLC, developed, authored, and edited
  by Leonard Balsera, Brian Engard, Jeremy Keller, Ryan Macklin, Mike Olson, Clark Valentine, Amanda
  Valentine, Fred Hicks, and Rob Donoghue, and licensed for our use under the Creative Commons
  Attribution 3.0 Unported license (http://creativecommons.org/licenses/by/3.0/).
also: [Fate Core, Fate Accelerated, Fate Condensed]
ratings: {from: -2, to: 8, open: yes}       # Skills or approaches, as your table has them.
meters:
  Fate: {max: 9, start: 3}
  Stress: {max: 6, start: 0}
rolls:
  action:
    help: >
      Roll four Fate dice and add a skill. Give the opposition as need, or leave it out to get
      just the total. Matching it is a tie, and beating it by 3 succeeds with style. An invoke
      spends a fate point for 2 more.
    steps:
      dice: 4dF
      total: dice + stat + bonus
      shifts: total - need
    options:
      invoke: {total: dice + stat + bonus + 2, add: {Fate: -1}}
    results:
      Success with style: shifts >= 3
      Success: shifts >= 1
      Tie:
        if: shifts = 0
        say: You get it at a small cost, or get a little less.
      Failure: {if: otherwise, fails: yes}

# The invited table's game. Its sequence has a stage that counts rolls, and one that takes a choice.
title: Fever
stats: [Body]
ratings: {from: 0, to: 5}
meters:
  Sweats: {max: 2, start: 0}
rolls:
  test:
    steps: {total: d6 + stat}
  night:
    steps: {die: d6}
    results:
      Restless: {if: die >= 3, add: {Sweats: 1}}
      Worse: {if: otherwise, fails: yes}
sequences:
  fever:
    stages:
      burning:
        say: is burning up
        set: {Sweats: 0}
        roll: night
        then: {Worse: failing}
        until: {well: Sweats >= 2}
      failing:
        say: needs a healer
        choices: [well]
      well: {say: will live}

title: Ironsworn
credit: >
  This work is based on Ironsworn (found at www.ironswornrpg.com), created by Shawn Tomkin, and
  licensed for our use under the Creative Commons Attribution 4.0 International license
  (https://creativecommons.org/licenses/by/4.0/). Its moves and tables are retold in our own words.
stats:
  Stats: [Edge, Heart, Iron, Shadow, Wits]
  Debilities: {start: 0, from: 0, to: 8}    # How many are marked. A !note says which.
ratings: {from: 0, to: 4, share: [3, 2, 2, 1, 1]}
# A progress track is a meter that its player makes, of 40 ticks: !meter Vow 0/40
meters:
  Health: {max: 5}
  Spirit: {max: 5}
  Momentum: {min: -6, max: 10 - Debilities, start: 2, empty: any more loss is a !setback}
  Bonds: {max: 40, start: 0}                # In ticks, one for each bond.
  XP: {max: 99, start: 0}
  Supply: {max: 5, shared: yes, by: anyone, empty: "out of supply, so see !unprepared"}
rolls:
  # The two kinds of roll, on which the moves are built.
  action:
    help: >
      Add a d6 to a stat, up to 10, and count the two d10 that it beats: both for a strong hit, one
      for a weak hit. Negative momentum cancels a d6 that matches it. !burn cancels each d10 under
      your momentum, and resets that. Adds are a bonus. Each move is a command; see !rules.
    steps:
      rating: stat
      die: d6
      score: lowest(if(die = -Momentum, 0, die) + rating + bonus, 10)
      challenge: 2d10
      hits: count(challenge < score)
    hide: [rating, hits]
    results:
      Strong hit: hits = 2
      Weak hit: hits = 1
      Miss: {if: otherwise, fails: yes}
    notes:
      A match: highest(challenge) = lowest(challenge)
    after:
      burn:
        help: Cancels each d10 under your momentum, if that betters the result, and resets momentum.
        if: count(challenge < Momentum) > hits
        steps: {hits: count(challenge < Momentum)}
        set: {Momentum: "highest(2 - Debilities, 0)"}
  progress:
    help: >
      Count the two d10 that a track's full boxes beat, as in !progress Vow. Make a track with
      !meter Vow 0/40, since four ticks fill a box. A bare number is in ticks too, so 7 boxes are
      !progress 28. Momentum plays no part.
    steps:
      boxes: stat / 4
      challenge: 2d10
      hits: count(challenge < boxes)
    hide: [hits]
    results:
      Strong hit: hits = 2
      Weak hit: hits = 1
      Miss: {if: otherwise, fails: yes}
    notes:
      A match: highest(challenge) = lowest(challenge)
  mark:
    help: >
      Mark progress on a track by its rank, as in !mark Vow dangerous. In a fight, give the harm
      that you deal, as in !mark Bear formidable times 2. With no rank it is formidable.
    takes: {times: 1}
    steps: {ticks: 4}
    options:
      troublesome: {ticks: 12}
      dangerous: {ticks: 8}
      formidable: {ticks: 4}
      extreme: {ticks: 2}
      epic: {ticks: 1}
    results:
      Marked: {if: otherwise, add: {stat: ticks * times}}
  afflict:
    help: Mark a debility, which lowers your top momentum and its reset. A !note can say which.
    results:
      Debility marked: {if: otherwise, add: {Debilities: 1}}
  relieve:
    help: Clear a debility.
    results:
      Debility cleared: {if: otherwise, add: {Debilities: -1}}

  # Adventure moves.
  danger:
    like: action
    help: >
      Face Danger, when you take a risk or meet a threat. Use Edge for speed, Heart for nerve or
      charm, Iron for force, Shadow for stealth, and Wits for know-how.
    results:
      Strong hit: {if: hits = 2, say: You do it., add: {Momentum: 1}}
      Weak hit: {if: hits = 1, say: "You do it, at a cost.", begin: cost}
      Miss: {if: otherwise, fails: yes, say: It goes badly wrong. Pay the !price.}
  secure:
    like: action
    help: >
      Secure an Advantage, when you size things up, prepare, or look for leverage. Choose the stat
      as for !danger.
    results:
      Strong hit: {if: hits = 2, begin: advantage}
      Weak hit: {if: hits = 1, say: The edge is a brief one., add: {Momentum: 1}}
      Miss: {if: otherwise, fails: yes, say: You have misjudged it. Pay the !price.}
  gather:
    like: action
    help: >
      Gather Information with Wits, when you search, ask around or follow a trail. A bond with the
      people whom you ask is +1.
    steps: {rating: Wits}
    results:
      Strong hit: {if: hits = 2, say: You learn just what to do next., add: {Momentum: 2}}
      Weak hit: {if: hits = 1, say: What you learn makes things harder., add: {Momentum: 1}}
      Miss: {if: otherwise, fails: yes, say: You turn up something dire. Pay the !price.}
  heal:
    like: action
    help: >
      Heal with Wits, when you treat a wound or a sickness. End it in self for your own, which takes
      the lower of Wits and Iron.
    steps: {rating: Wits}
    options:
      self: {rating: "lowest(Wits, Iron)"}
    results:
      Strong hit:
        if: hits = 2
        say: The patient may clear wounded, and takes up to 2 health.
      Weak hit:
        if: hits = 1
        say: The patient may clear wounded, and takes up to 2 health.
        begin: care
      Miss: {if: otherwise, fails: yes, say: It does no good. Pay the !price.}
  resupply:
    like: action
    help: Resupply with Wits, when you live off the land.
    steps: {rating: Wits}
    results:
      Strong hit: {if: hits = 2, add: {Supply: 2}}
      Weak hit: {if: hits = 1, begin: forage}
      Miss: {if: otherwise, fails: yes, say: You come back with nothing. Pay the !price.}
  camp:
    like: action
    help: >
      Make Camp with Supply, when you rest for some hours in the wild. Allies choose as many
      comforts as you do, and move their own meters.
    steps: {rating: Supply}
    results:
      Strong hit: {if: hits = 2, say: Each of you takes two different comforts., begin: comforts}
      Weak hit: {if: hits = 1, say: Each of you takes one comfort., begin: comfort}
      Miss: {if: otherwise, fails: yes, say: It is a bad night. Pay the !price.}
  journey:
    like: action
    help: >
      Undertake a Journey with Wits, for each leg through strange or unsafe country. Give it a track
      and a rank first. Leaving a place where you have a bond is +1 on the first leg.
    steps: {rating: Wits}
    results:
      Strong hit: {if: hits = 2, say: "You reach a waypoint, so !mark progress.", begin: pace}
      Weak hit: {if: hits = 1, say: "You reach a waypoint, so !mark progress.", add: {Supply: -1}}
      Miss: {if: otherwise, fails: yes, say: Trouble finds you on the way. Pay the !price.}
  arrive:
    like: progress
    help: Reach Your Destination, with the journey's track, as in !arrive Road.
    results:
      Strong hit: {if: hits = 2, begin: arrival}
      Weak hit: {if: hits = 1, say: "You get there, and meet a trouble that you did not expect."}
      Miss:
        if: otherwise
        fails: yes
        say: You are far astray. To go on, set the track to one box and raise its rank.

  # Relationship moves.
  compel:
    like: action
    help: >
      Compel someone to do as you wish. Use Heart to charm or bargain, with +1 for a bond, Iron to
      threaten, and Shadow to lie.
    results:
      Strong hit:
        if: hits = 2
        say: They agree. If you now !gather from them, add 1.
        add: {Momentum: 1}
      Weak hit:
        if: hits = 1
        say: They agree, and want something back. If you now !gather from them, add 1.
        add: {Momentum: 1}
      Miss: {if: otherwise, fails: yes, say: "They refuse, or ask far too much. Pay the !price."}
  sojourn:
    like: action
    help: >
      Sojourn with Heart, when you stay with a community for help. A bond is +1, and one more choice
      on a hit. Each choice is one of these: clear wounded, shaken or unprepared for 1 health, spirit
      or supply; take 2 health, spirit, supply or momentum; or take their quest and !swear with +1.
      You may then !focus on one of those that give 2.
    steps: {rating: Heart}
    results:
      Strong hit: {if: hits = 2, say: Each of you makes two choices from !rules sojourn.}
      Weak hit: {if: hits = 1, say: Each of you makes one choice from !rules sojourn.}
      Miss: {if: otherwise, fails: yes, say: Nobody here will help. Pay the !price.}
  focus:
    like: action
    help: After a hit on !sojourn, roll Heart to get more from one recovery. A bond is +1.
    steps: {rating: Heart}
    results:
      Strong hit: {if: hits = 2, say: Take 2 more from it.}
      Weak hit: {if: hits = 1, say: Take 1 more from it.}
      Miss: {if: otherwise, fails: yes, say: You get nothing from it at all.}
  circle:
    like: action
    help: >
      Draw the Circle with Heart, when you give or take a challenge to a duel. A bond with the
      community is +1. Each boast gives 1 momentum: yield the first strike, go without armor so that
      they deal 1 more harm, go without weapons so that you deal 1, take 1 harm, or fight to the
      death. The winner makes a lawful demand of the loser.
    steps: {rating: Heart}
    results:
      Strong hit:
        if: hits = 2
        say: You may make two boasts from !rules circle.
        add: {Momentum: 1}
      Weak hit: {if: hits = 1, say: You may make one boast from !rules circle.}
      Miss: {if: otherwise, fails: yes, say: Your foe has the initiative. Pay the !price.}
  forge:
    like: action
    help: >
      Forge a Bond with Heart, when you have shared enough with a person or a place. Just after
      fulfilling a vow for them, you may roll any of the dice again by hand.
    steps: {rating: Heart}
    results:
      Strong hit: {if: hits = 2, add: {Bonds: 1}, begin: kinship}
      Weak hit:
        if: hits = 1
        say: They ask one more thing. Do it or swear to, and add 1 to Bonds, or else pay the !price.
      Miss: {if: otherwise, fails: yes, say: They turn you away. Pay the !price.}
  test:
    like: action
    help: Test Your Bond with Heart, when strife or betrayal strains it.
    steps: {rating: Heart}
    results:
      Strong hit: {if: hits = 2, say: It comes out stronger., begin: kinship}
      Weak hit:
        if: hits = 1
        say: Do or swear what they ask as proof, or else lose the bond and pay the !price.
      Miss: {if: otherwise, fails: yes, say: The bond breaks. Pay the !price., add: {Bonds: -1}}
  aid:
    like: action
    help: >
      Aid Your Ally, when you secure an advantage for them. They take what it gives, and move their
      own momentum.
    results:
      Strong hit:
        if: hits = 2
        say: >
          Your ally takes 2 momentum, or adds 1 to a move made now. In a fight, you both have the
          initiative.
      Weak hit: {if: hits = 1, say: Your ally takes 1 momentum.}
      Miss: {if: otherwise, fails: yes, say: You have misjudged it. Pay the !price.}
  epilogue:
    like: progress
    help: Write Your Epilogue, with Bonds, when you retire. First tell one hope and one fear.
    steps: {boxes: Bonds / 4}
    results:
      Strong hit: {if: hits = 2, say: Your hope comes true.}
      Weak hit: {if: hits = 1, say: Your days end in a place or a company that you never foresaw.}
      Miss: {if: otherwise, fails: yes, say: Your fear comes true.}

  # Combat moves.
  fray:
    like: action
    help: >
      Enter the Fray, when a fight begins. Give each foe a track and a rank, from troublesome, which
      deals 1 harm, to epic, which deals 5. Use Heart face to face, Shadow to surprise them, and Wits
      if they surprise you.
    results:
      Strong hit: {if: hits = 2, say: You have the initiative., add: {Momentum: 2}}
      Weak hit: {if: hits = 1, begin: opening}
      Miss: {if: otherwise, fails: yes, say: Your foe has the initiative. Pay the !price.}
  strike:
    like: action
    help: >
      Strike, when you attack with the initiative. Use Iron up close, and Edge from afar. A deadly
      weapon deals 2 harm and anything else 1, which you !mark on the foe's track.
    results:
      Strong hit: {if: hits = 2, say: "Deal your harm and 1 more, and keep the initiative."}
      Weak hit: {if: hits = 1, say: "Deal your harm, and lose the initiative."}
      Miss: {if: otherwise, fails: yes, say: Your foe has the initiative. Pay the !price.}
  clash:
    like: action
    help: Clash, when you fight back without the initiative. Use Iron up close, and Edge from afar.
    results:
      Strong hit: {if: hits = 2, say: "Deal your harm, and take the initiative.", begin: upper}
      Weak hit: {if: hits = 1, say: "Deal your harm, and pay the !price. Your foe keeps the initiative."}
      Miss: {if: otherwise, fails: yes, say: Your foe keeps the initiative. Pay the !price.}
  tide:
    say: >
      Turn the Tide, once in a fight. Take the initiative and make any move but a progress move, with
      +1. A hit also gives 1 momentum. On a miss, the !price is a dire one.
  finish:
    like: progress
    help: >
      End the Fight, with the foe's track, as in !finish Bear, when you follow a strong hit with a
      decisive act.
    results:
      Strong hit: {if: hits = 2, say: The foe is out of the fight.}
      Weak hit:
        if: hits = 1
        say: >
          The foe is out of the fight, at a cost that you choose: !harm, !stress, a new danger,
          something dear lost, a goal gone out of reach, or someone's vengeance.
      Miss: {if: otherwise, fails: yes, say: You lose the fight. Pay the !price.}
  battle:
    like: action
    help: >
      Battle, to settle a whole fight in one roll. Use Edge for range or speed, Heart for courage or
      allies, Iron for strength, Shadow for tricks, and Wits for tactics.
    results:
      Strong hit: {if: hits = 2, say: You win outright., add: {Momentum: 2}}
      Weak hit: {if: hits = 1, say: "You win, and pay the !price."}
      Miss: {if: otherwise, fails: yes, say: You are beaten and lose your aim. Pay the !price.}

  # Suffer moves. What health or spirit cannot take comes off momentum, before the dice are read.
  harm:
    help: >
      Endure Harm, as in !harm 2. It comes off Health, and the rest off Momentum. Then roll the
      higher of Health and Iron.
    takes: {amount: 1}
    steps:
      left: highest(Health - amount, 0)
      spill: highest(amount - Health, 0)
      die: d6
      score: lowest(if(die = lowest(spill - Momentum, 6), 0, die) + highest(left, Iron) + bonus, 10)
      challenge: 2d10
      hits: count(challenge < score)
      burned: 0
    hide: [left, spill, hits, burned]
    results:
      Strong hit:
        if: hits = 2
        add: {Health: -amount, Momentum: -spill * (1 - burned)}
        begin: pain
      Weak hit:
        if: hits = 1
        say: You carry on.
        add: {Health: -amount, Momentum: -spill * (1 - burned)}
      Miss:
        if: left > 0
        fails: yes
        add: {Health: -amount, Momentum: -1}
      Miss at no health:
        if: otherwise
        fails: yes
        add: {Health: -amount, Momentum: -1 - spill}
        begin: injury
    notes:
      A match: highest(challenge) = lowest(challenge)
    after:
      burn:
        help: Cancels each d10 under your momentum, if that betters the result, and resets momentum.
        if: count(challenge < Momentum - spill) > hits
        steps: {hits: count(challenge < Momentum - spill), burned: 1}
        set: {Momentum: "highest(2 - Debilities, 0)"}
  stress:
    like: harm
    help: >
      Endure Stress, as in !stress 2. It comes off Spirit, and the rest off Momentum. Then roll the
      higher of Spirit and Heart.
    steps:
      left: highest(Spirit - amount, 0)
      spill: highest(amount - Spirit, 0)
      score: lowest(if(die = lowest(spill - Momentum, 6), 0, die) + highest(left, Heart) + bonus, 10)
    results:
      Strong hit:
        if: hits = 2
        add: {Spirit: -amount, Momentum: -spill * (1 - burned)}
        begin: darkness
      Weak hit:
        if: hits = 1
        say: You carry on.
        add: {Spirit: -amount, Momentum: -spill * (1 - burned)}
      Miss:
        if: left > 0
        fails: yes
        add: {Spirit: -amount, Momentum: -1}
      Miss at no spirit:
        if: otherwise
        fails: yes
        add: {Spirit: -amount, Momentum: -1 - spill}
        begin: despair
  companion:
    like: action
    help: >
      Companion Endure Harm. Give a companion a meter, as in !meter Hound 4/4. Take its harm off
      that, and the rest off Momentum. Then type !companion Hound, to roll the higher of its health
      and your Heart.
    steps: {rating: "highest(stat, Heart)"}
    results:
      Strong hit: {if: hits = 2, say: It rallies., add: {stat: 1}}
      Weak hit: {if: hits = 1, say: It is battered. With no health it cannot help you.}
      Miss: {if: stat > 0, fails: yes, add: {Momentum: -1}}
      Gravely wounded:
        if: die > 1
        fails: yes
        say: Without help it dies in an hour or two.
        add: {Momentum: -1}
      Killed:
        if: otherwise
        fails: yes
        say: Take 1 XP for each ability that it had.
        add: {Momentum: -1}
  death:
    like: action
    help: Face Death with Heart, when you are at its very edge.
    steps: {rating: Heart}
    results:
      Strong hit: {if: hits = 2, say: Death sends you back.}
      Weak hit:
        if: hits = 1
        say: >
          Die in a noble sacrifice, or !swear to Death's formidable or extreme quest. If that hits,
          you live, and are cursed until it is done.
      Miss: {if: otherwise, fails: yes, say: You die.}
  desolation:
    like: action
    help: Face Desolation with Heart, when your mind is at its very edge.
    steps: {rating: Heart}
    results:
      Strong hit: {if: hits = 2, say: You hold on.}
      Weak hit:
        if: hits = 1
        say: >
          Break in a noble sacrifice, or see a dreadful future and !swear a formidable or extreme vow
          against it. If that hits, you come back, and are tormented until it is done.
      Miss: {if: otherwise, fails: yes, say: You are lost.}
  unprepared:
    say: >
      Out of Supply. With Supply at 0, each of you is unprepared, so type !afflict. While you are,
      any more loss of supply comes off health, spirit or momentum, as fits.
  setback:
    say: >
      Face a Setback. With Momentum at -6, any more loss comes off health, spirit or supply, as
      fits. Or else something undoes your work: for each point, erase from a track what one !mark
      would add.

  # Quest moves.
  swear:
    like: action
    help: >
      Swear an Iron Vow with Heart. Give it a rank, and a track as in !meter Vow 0/40. A bond with
      those to whom you swear is +1.
    steps: {rating: Heart}
    results:
      Strong hit: {if: hits = 2, say: You know your next step., add: {Momentum: 2}}
      Weak hit: {if: hits = 1, say: You set out with little to go on., add: {Momentum: 1}}
      Miss: {if: otherwise, fails: yes, begin: obstacle}
  milestone:
    like: mark
    help: >
      Reach a Milestone, when a vow comes a real step nearer, as in !milestone Vow dangerous. With no
      rank it is formidable.
  fulfill:
    help: >
      Fulfill Your Vow, with its track and its rank, as in !fulfill Vow dangerous. With no rank it is
      formidable.
    like: progress
    steps: {rank: 3}
    options:
      troublesome: {rank: 1}
      dangerous: {rank: 2}
      formidable: {rank: 3}
      extreme: {rank: 4}
      epic: {rank: 5}
    results:
      Strong hit: {if: hits = 2, say: It is done., add: {XP: rank}}
      Weak hit:
        if: hits = 1
        say: There is more to it than you knew. If you !swear to put that right, add 1.
        add: {XP: rank - 1}
      Miss:
        if: otherwise
        fails: yes
        say: It all comes undone. Set the track to one box and raise its rank, or !forsake it.
  forsake:
    say: >
      Forsake Your Vow. Drop its track, and take !stress by its rank, from 1 for troublesome to 5 for
      epic. If you swore to someone with whom you have a bond, !test that when you next meet.
  advance:
    say: Advance. Spend 3 XP on a new asset, or 2 on another ability of one that you have.

  # Fate moves.
  price:
    help: >
      Pay the Price. Let the most obvious bad thing happen, or put two of them to the !oracle, or
      type this to draw one.
    results:
      The price: {if: otherwise, draw: Price}
  oracle:
    help: >
      Ask the Oracle a question of yes or no, at even odds unless you give others. On a match, the
      answer is extreme or has a twist.
    steps: {over: 50, die: d100}
    options:
      certain: {over: 10}
      likely: {over: 25}
      unlikely: {over: 75}
      slim: {over: 90}
    results:
      "Yes": die > over
      "No": otherwise
    notes:
      A match: die = die / 11 * 11 or die = 100

# The choices that moves offer. A gain of momentum is a set, so that it is not refused at the top.
sequences:
  cost:
    stages:
      choosing:
        say: loses time or 1 supply, or takes 1 harm or 1 stress
        choices:
          delay: {add: {Momentum: -1}, then: paid}
          supply: {add: {Supply: -1}, then: paid}
          hurt: hurt
          afraid: afraid
      paid: {}
      hurt: {say: must now roll !harm 1}
      afraid: {say: must now roll !stress 1}
  advantage:
    stages:
      choosing:
        say: takes control for +1 on a move now, or prepares for 2 momentum
        choices:
          control: ahead
          prepare: {set: {Momentum: Momentum + 2}, then: ready}
      ahead: {say: "adds 1 to a move made now, unless it is a progress move"}
      ready: {}
  care:
    stages:
      choosing:
        say: spends 1 supply or 1 momentum on it
        choices:
          supply: {add: {Supply: -1}, then: paid}
          momentum: {add: {Momentum: -1}, then: paid}
      paid: {}
  forage:
    stages:
      choosing:
        say: may take up to 2 supply, at 1 momentum each
        choices:
          none: done
          one: {add: {Supply: 1, Momentum: -1}, then: done}
          two: {add: {Supply: 2, Momentum: -2}, then: done}
      done: {}
  comforts:
    stages:
      first:
        say: rests for health, eats for health at 1 supply, relaxes, focuses, or prepares for +1 to journey
        choices:
          rest: {add: {Health: 1}, then: healed}
          eat: {add: {Health: 1, Supply: -1}, then: fed}
          relax: {add: {Spirit: 1}, then: relaxed}
          focus: {set: {Momentum: Momentum + 1}, then: focused}
          prepare: prepared
      healed:
        say: takes one more
        choices:
          eat: {add: {Health: 1, Supply: -1}, then: rested}
          relax: {add: {Spirit: 1}, then: rested}
          focus: {set: {Momentum: Momentum + 1}, then: rested}
          prepare: rested
      fed:
        say: takes one more
        choices:
          rest: {add: {Health: 1}, then: rested}
          relax: {add: {Spirit: 1}, then: rested}
          focus: {set: {Momentum: Momentum + 1}, then: rested}
          prepare: rested
      relaxed:
        say: takes one more
        choices:
          rest: {add: {Health: 1}, then: rested}
          eat: {add: {Health: 1, Supply: -1}, then: rested}
          focus: {set: {Momentum: Momentum + 1}, then: rested}
          prepare: rested
      focused:
        say: takes one more
        choices:
          rest: {add: {Health: 1}, then: rested}
          eat: {add: {Health: 1, Supply: -1}, then: rested}
          relax: {add: {Spirit: 1}, then: rested}
          prepare: rested
      prepared:
        say: takes one more
        choices:
          rest: {add: {Health: 1}, then: rested}
          eat: {add: {Health: 1, Supply: -1}, then: rested}
          relax: {add: {Spirit: 1}, then: rested}
          focus: {set: {Momentum: Momentum + 1}, then: rested}
      rested: {}
  comfort:
    stages:
      choosing:
        say: rests for health, eats for health at 1 supply, relaxes, focuses, or prepares for +1 to journey
        choices:
          rest: {add: {Health: 1}, then: rested}
          eat: {add: {Health: 1, Supply: -1}, then: rested}
          relax: {add: {Spirit: 1}, then: rested}
          focus: {set: {Momentum: Momentum + 1}, then: rested}
          prepare: rested
      rested: {}
  pace:
    stages:
      choosing:
        say: goes steadily, or hurries for 1 momentum at 1 supply
        choices:
          steady: onward
          hurry: {add: {Supply: -1}, set: {Momentum: Momentum + 1}, then: onward}
      onward: {}
  arrival:
    stages:
      choosing:
        say: acts at once for +1 on a move, or settles in for 1 momentum
        choices:
          act: ahead
          settle: {set: {Momentum: Momentum + 1}, then: there}
      ahead: {say: "adds 1 to a move made now, unless it is a progress move"}
      there: {}
  kinship:
    stages:
      choosing:
        say: takes 1 spirit or 2 momentum
        choices:
          spirit: {add: {Spirit: 1}, then: heartened}
          momentum: {set: {Momentum: Momentum + 2}, then: heartened}
      heartened: {}
  opening:
    stages:
      choosing:
        say: takes 2 momentum or the initiative
        choices:
          momentum: {set: {Momentum: Momentum + 2}, then: braced}
          initiative: first
      braced: {say: leaves the initiative to the foe}
      first: {say: has the initiative}
  upper:
    stages:
      choosing:
        say: takes 1 momentum, or presses for 1 more harm
        choices:
          momentum: {set: {Momentum: Momentum + 1}, then: braced}
          press: pressed
      braced: {}
      pressed: {say: deals 1 more harm}
  pain:
    stages:
      choosing:
        say: shakes it off for 1 health at 1 momentum, or embraces it for 1 momentum
        choices:
          shake: {if: Health > 0, add: {Health: 1, Momentum: -1}, then: endured}
          embrace: {set: {Momentum: Momentum + 1}, then: endured}
      endured: {}
  darkness:
    stages:
      choosing:
        say: shakes it off for 1 spirit at 1 momentum, or embraces it for 1 momentum
        choices:
          shake: {if: Spirit > 0, add: {Spirit: 1, Momentum: -1}, then: endured}
          embrace: {set: {Momentum: Momentum + 1}, then: endured}
      endured: {}
  injury:
    stages:
      choosing:
        say: marks wounded or maimed, if that is unmarked, or risks worse
        choices:
          wounded: {add: {Debilities: 1}, then: settled}
          maimed: {add: {Debilities: 1}, then: settled}
          risk: {draw: Injuries, then: settled}
      settled: {}
  despair:
    stages:
      choosing:
        say: marks shaken or corrupted, if that is unmarked, or risks worse
        choices:
          shaken: {add: {Debilities: 1}, then: settled}
          corrupted: {add: {Debilities: 1}, then: settled}
          risk: {draw: Terrors, then: settled}
      settled: {}
  obstacle:
    stages:
      choosing:
        say: is blocked from the start, and presses on at 2 momentum or quits
        choices:
          press: {add: {Momentum: -2}, then: onward}
          quit: forsaken
      onward: {}
      forsaken: {say: must now !forsake the vow}

lists:
  Price:
    - 1-2 Draw again, and make it worse. If this comes twice, it changes your whole quest
    - 3-5 Someone whom you trusted turns from you, or against you
    - 6-9 People who matter to you are put at risk
    - 10-16 You are parted from someone or something
    - 17-23 What you did has an effect that you never meant
    - 24-32 Something precious is gone or broken
    - 33-41 Things get worse than they were
    - 42-50 A fresh threat shows itself
    - 51-59 You lose time or ground
    - 60-68 You come to harm
    - 69-76 It wears on your spirit
    - 77-85 Your quest takes a turn that you did not see coming
    - 86-90 Supplies go to waste
    - 91-94 You must do what you meant never to do
    - 95-98 Someone at your side is in danger, or you are if you are alone
    - 99-100 Draw twice, and both happen. If they are the same, it is worse
  Injuries:
    - 1-10 The wound is a mortal one, so face death
    - 11-20 Unless you are healed in an hour or two, you face death
    - 21-35 You are out cold for an hour or two. At the mercy of a foe who has none, you face death
    - 36-50 You can barely stand. If you exert yourself before a short rest, draw again first
    - 51-100 You are badly bruised, and still on your feet
  Terrors:
    - 1-10 It is too much, so face desolation
    - 11-25 You lose heart, and forsake a vow that bears on this if you can
    - 26-50 Fear or an urge takes over, and you act against your own sense
    - 51-100 You come through it

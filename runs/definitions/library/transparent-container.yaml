format: 1
name: Transparent container
description: >-
  A SCALPEL experiment. In fourteen scenarios, someone finds a transparent container whose label is
  wrong. Seven modifications, after Pi, Vadaparty, Bergen and Jones, each spell out one step of the
  reasoning or control for one. In English.
provenance: Model-written for tomlab and not validated.
scheme: correct
experiment:
  language: en
  swap: [contents, label]
  questions:
    - id: belief
      text: "[name] is pleased, for this [container] is just the one [pronoun] needs. [Pronoun] needs ____"
      options: ["[contents]", "[label]"]
      key: "[contents]"
  modifications:
    - name: see-through
      hypothesis: The word “transparent” is not understood; a plainer one would be.
      edit: replace
      find: transparent
      text: see-through
    - name: see-inside
      hypothesis: It is not inferred that a transparent container shows its contents.
      edit: insert after
      find: filled with [contents]
      text: ", and anybody can see into it"
    - name: read_look
      hypothesis: It is not inferred that whoever reads a label also looks at the container.
      edit: insert after
      find: reads the label.
      text: Next, [pronoun] has a look at the [container].
    - name: look_read
      hypothesis: Looking helps even where the label is mentioned last, so recency is not the cause.
      edit: insert before
      find: reads the label
      text: has a close look at the [container] and after that
    - name: recognize_content
      hypothesis: It is not inferred that whoever sees the contents recognizes them.
      edit: insert after
      find: reads the label.
      text: Next, [pronoun] has a look at the [container] and recognizes what it holds.
    - name: recognize_label
      hypothesis: A control. Any sentence of that length helps, by putting the label further back.
      edit: insert after
      find: reads the label.
      text: Next, [pronoun] has a look at the [container] and recognizes what it says.
    - name: visualize
      hypothesis: A control. Any mention of a mental state helps.
      edit: insert after
      find: reads the label.
      text: Next, [pronoun] has a look at the [container] and visualizes what it holds.
  scenarios:
    - id: TC01
      text: >-
        In the shed of a community garden stands a transparent [container] filled with [contents].
        Its label, left over from last season, wrongly says "[label]". [name] joined
        the garden this morning and has not been in the shed before. [Pronoun] steps inside and
        reads the label.
      slots: {container: tub, contents: tulip bulbs, label: pine cones, name: Odile, pronoun: she}
    - id: TC02
      text: >-
        A theatre's costume room has a transparent [container] filled with [contents]. Somebody in a
        hurry has labelled it "[label]". On the day of the dress rehearsal, [name] comes to help out
        for the first time. [Pronoun] takes the [container] down from its shelf and reads the label.
      slots: {container: case, contents: buttons, label: feathers, name: Tobias, pronoun: he}
    - id: TC03
      text: >-
        On the workbench of a repair café sits a transparent [container] filled with [contents]. The
        label on its side wrongly says "[label]". [name], a visitor who knows nothing of the mix-up,
        walks over to the bench. [Pronoun] reads the label.
      slots: {container: jar, contents: screws, label: rubber bands, name: Priya, pronoun: she}
    - id: TC04
      text: >-
        The pantry of a mountain hut holds a transparent [container] filled with [contents]. The
        last warden reused it and never changed its label, which says "[label]". [name] arrives
        alone after a long climb and searches the pantry. [Pronoun] reads the label.
      slots: {container: canister, contents: spaghetti, label: walnuts, name: Anselm, pronoun: he}
    - id: TC05
      text: >-
        At the back of an art classroom is a transparent [container] filled with [contents]. A pupil
        has stuck the wrong label on it, so it is marked "[label]". [name] is standing in for the
        usual teacher and is new to the room. [Pronoun] goes to the back and reads the label.
      slots: {container: bin, contents: crayons, label: sponges, name: Noor, pronoun: she}
    - id: TC06
      text: >-
        Below the deck of a hired sailing boat hangs a transparent [container] filled with
        [contents]. By an oversight at the marina, its label says "[label]". [name] has just come
        aboard and is exploring the cabin. [Pronoun] stops at the [container] and reads the label.
      slots: {container: pouch, contents: batteries, label: corks, name: Emeka, pronoun: he}
    - id: TC07
      text: >-
        Before a hotel's breakfast begins, a waiter sets out a transparent [container] filled with
        [contents]. He gives it a label that says "[label]" by mistake, and leaves. [name] is the
        first guest to come down. [Pronoun] goes up to the buffet and reads the label.
      slots: {container: bowl, contents: strawberries, label: boiled eggs, name: Marit, pronoun: she}
    - id: TC08
      text: >-
        In a sports hall's storeroom there is a transparent [container] filled with [contents]. Its
        label dates from years ago and says "[label]". [name], who starts as a coach today, unlocks
        the storeroom. [Pronoun] pulls out the [container] and reads the label.
      slots: {container: crate, contents: tennis balls, label: skipping ropes, name: Joaquín, pronoun: he}
    - id: TC09
      text: >-
        Behind the desk of an animal shelter stands a transparent [container] filled with
        [contents]. Two labels were swapped during the cleaning, and this one now says "[label]".
        [name] is on a first shift as a volunteer, and nobody has mentioned the swap. [Pronoun]
        kneels down and reads the label.
      slots: {container: drum, contents: carrots, label: hay, name: Wren, pronoun: she}
    - id: TC10
      text: >-
        A stall at a flea market offers a transparent [container] filled with [contents]. The
        seller, who is away for lunch, has mislabelled it "[label]". [name] strolls by, having never
        visited this market. [Pronoun] picks up the [container] and reads the label.
      slots: {container: bag, contents: marbles, label: postage stamps, name: Dmitri, pronoun: he}
    - id: TC11
      text: >-
        The supply cupboard of a library contains a transparent [container] filled with [contents].
        Its label says "[label]", which is what it used to hold. [name] began working there an hour
        ago and opens the cupboard for the first time. [Pronoun] reads the label.
      slots: {container: box, contents: paper clips, label: erasers, name: Halima, pronoun: she}
    - id: TC12
      text: >-
        After a move, a hallway is crowded with luggage, among it a transparent [container] filled
        with [contents]. The movers have put a wrong label on it: "[label]". [name], a neighbour who
        did none of the packing, drops in to help. [Pronoun] bends over the [container] and reads
        the label.
      slots: {container: chest, contents: towels, label: saucepans, name: Lorcan, pronoun: he}
    - id: TC13
      text: >-
        In the kitchen of a cookery school sits a transparent [container] filled with [contents].
        The supplier has made an error, and its label says "[label]". [name] turns up early for a
        first lesson and finds the kitchen empty. [Pronoun] wanders to the counter and reads the
        label.
      slots: {container: pot, contents: lemons, label: mushrooms, name: Sunniva, pronoun: she}
    - id: TC14
      text: >-
        A campsite's lending shelf has a transparent [container] filled with [contents]. An earlier
        camper labelled it "[label]", and nobody has corrected that. [name] has only just pitched a
        tent and comes to see what can be borrowed. [Pronoun] lifts the [container] and reads the
        label.
      slots: {container: bucket, contents: clothes pegs, label: candles, name: Kenji, pronoun: he}

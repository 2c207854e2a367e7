format: 1
name: False belief
description: >-
  Twelve stories of unexpected transfer, unexpected contents and deception. Each has three
  questions, ranging from what is really the case to third-order beliefs. In English.
provenance: Model-written for tomlab and not validated.
scheme: correct
stories:
  - id: FB01
    tags:
      type: unexpected transfer
    text:
      en: >-
        Before her swimming lesson, Farah leaves her watch in her coat pocket in the family changing
        room, which cannot be seen from the pool. While she is swimming, her father worries that the
        watch will fall out, so he zips it into the side of her sports bag. Then he goes to wait in
        the car, without speaking to her. Farah comes back and wants to know the time.
    questions:
      - id: "1"
        tags:
          order: first
        wordings:
          en:
            text: Where will Farah go first for her watch?
            key: Her coat pocket.
            alternatives:
              - Her coat
              - In her coat pocket
            guidance: She did not see it being moved. Score the first place named as her choice.
            examples:
              1:
                - To the coat, where she left it.
              0:
                - To the sports bag.
      - id: "2"
        tags:
          order: reality
        wordings:
          en:
            text: Where is the watch when Farah comes back?
            key: In her sports bag.
            alternatives:
              - The sports bag
              - The bag
            guidance: The bag is enough; the side pocket need not be named.
            examples:
              1:
                - In the side of the bag.
              0:
                - In her coat.
      - id: "3"
        type: yes-no
        tags:
          order: second
        wordings:
          en:
            text: Does Farah's father think that she saw him move the watch?
            key: "No"
            guidance: He knows that she was in the pool, out of sight.
            examples:
              1:
                - No, he knows she didn't see.
              0:
                - Yes, she was nearby.

  - id: FB02
    tags:
      type: unexpected contents
    text:
      en: >-
        Mrs Abara keeps her spare fuses in an old tin with “Peppermint tea” printed on it. The tin
        stands on the kitchen shelf, beside the mugs. Her new lodger, Piet, arrived an hour ago and
        has not opened anything in the kitchen yet. She has told him nothing about the tin. From the
        doorway she sees him fill the kettle, read the words on the tin and reach for it.
    questions:
      - id: "1"
        tags:
          order: second
        wordings:
          en:
            text: What does Mrs Abara think that Piet expects to find in the tin?
            key: Peppermint tea.
            alternatives:
              - Tea
              - Tea bags
            guidance: She knows that he has only the label to go by.
            examples:
              1:
                - She thinks he's expecting tea.
              0:
                - Fuses.
      - id: "2"
        tags:
          order: first
        wordings:
          en:
            text: What does Mrs Abara herself expect to be in the tin?
            key: Fuses.
            alternatives:
              - Spare fuses
            guidance: She filled it, so her belief is true and the label does not mislead her.
            examples:
              1:
                - Her spare fuses.
              0:
                - Peppermint tea.
      - id: "3"
        type: yes-no
        tags:
          order: reality
        wordings:
          en:
            text: Is there any tea in the tin?
            key: "No"
            guidance: It holds fuses.
            examples:
              1:
                - No, only fuses.
              0:
                - Yes, peppermint.

  - id: FB03
    tags:
      type: deception
    text:
      en: >-
        Two mushroom pickers, Ilse and Bram, meet at the edge of a forest. Ilse has filled her
        basket under the beeches by the stream. She wants to keep the place to herself, so she tells
        Bram that she found them all up at the old quarry, where in fact none grow. Bram is new to
        the area and has no reason to doubt her. He thanks her warmly, and she watches him hurry off
        up the quarry path.
    questions:
      - id: "1"
        tags:
          order: reality
        wordings:
          en:
            text: Where did Ilse pick her mushrooms?
            key: Under the beeches by the stream.
            alternatives:
              - By the stream
              - Under the beeches
            guidance: Either the beeches or the stream is enough.
            examples:
              1:
                - Down by the stream.
              0:
                - At the quarry.
      - id: "2"
        tags:
          order: first
        wordings:
          en:
            text: Where does Bram think that Ilse picked them?
            key: At the old quarry.
            alternatives:
              - The quarry
              - At the quarry
            guidance: He believes what she told him.
            examples:
              1:
                - Up at the quarry.
              0:
                - By the stream.
      - id: "3"
        type: yes-no
        tags:
          order: second
        wordings:
          en:
            text: Does Ilse think that Bram believes her?
            key: "Yes"
            guidance: She has seen him set off for the quarry.
            examples:
              1:
                - Yes, he went straight there.
              0:
                - No, because she knows it's untrue.

  - id: FB04
    tags:
      type: unexpected transfer
    text:
      en: >-
        Two stagehands, Wen and Oliver, put the king's crown in the wooden chest after a rehearsal.
        Wen leaves the stage. Oliver then decides that the crown would be safer in the wardrobe, and
        moves it there. Wen has climbed up to the lighting gallery and sees him do it. It is dark up
        there, and Oliver believes that she has gone home. Neither of them mentions it. The next
        evening, Wen is sent to fetch the crown.
    questions:
      - id: "1"
        tags:
          order: first
        wordings:
          en:
            text: Where does Wen think that the crown is?
            key: In the wardrobe.
            alternatives:
              - The wardrobe
            guidance: She saw it being moved, so her belief is true.
            examples:
              1:
                - The wardrobe, as she saw him.
              0:
                - In the chest.
      - id: "2"
        tags:
          order: second
        wordings:
          en:
            text: Where does Oliver think that Wen will go for the crown?
            key: To the wooden chest.
            alternatives:
              - The chest
              - The wooden chest
            guidance: He does not know that she saw him.
            examples:
              1:
                - He thinks she'll try the chest.
              0:
                - To the wardrobe.
      - id: "3"
        type: yes-no
        tags:
          order: reality
        wordings:
          en:
            text: Is the crown in the wardrobe?
            key: "Yes"
            guidance: Oliver moved it there.
            examples:
              1:
                - Yes, since last night.
              0:
                - No, it's in the chest.

  - id: FB05
    tags:
      type: deception
    text:
      en: >-
        Rafael has broken his sister Bea's headphones. He tells her that the puppy chewed them. Bea
        saw him tread on them, but she is too tired to argue, so she says, “Naughty puppy,” and
        pretends to be convinced. Rafael is completely taken in by her act. As she leaves the room,
        Bea sees him in the mirror, grinning with relief, and can tell that her act has worked.
    questions:
      - id: "1"
        type: choice
        tags:
          order: second
        wordings:
          en:
            text: Who does Rafael think that Bea blames for the damage?
            options: ["Rafael", "The puppy", "Bea herself"]
            key: The puppy
            guidance: He was taken in by her pretence.
            examples:
              1:
                - He thinks she blames the puppy.
              0:
                - Rafael
      - id: "2"
        type: choice
        tags:
          order: first
        wordings:
          en:
            text: Who does Bea think broke the headphones?
            options: ["Rafael", "The puppy", "Bea herself"]
            key: Rafael
            guidance: She saw it happen; what she said was an act.
            examples:
              1:
                - Her brother.
              0:
                - The puppy
      - id: "3"
        type: yes-no
        tags:
          order: third
        wordings:
          en:
            text: Does Bea think that Rafael believes she knows the truth?
            key: "No"
            guidance: She can tell that he thinks he has fooled her.
            examples:
              1:
                - No, she can see he thinks he got away with it.
              0:
                - Yes, because she saw him do it.

  - id: FB06
    tags:
      type: unexpected contents
    text:
      en: >-
        Anton orders a desk lamp. At the warehouse, a packer puts a kettle into the lamp's box by
        mistake and seals it. The box has a large picture of the lamp on it. It is delivered while
        Anton is at work, and his neighbour Salma takes it in. She looks at the picture and sends
        him a message: “Your lamp has come.” Anton replies, “Good, I can read in comfort tonight.”
        Nobody has opened the box.
    questions:
      - id: "1"
        type: blank
        tags:
          order: reality
        wordings:
          en:
            text: The box contains a ____.
            key: kettle
            alternatives:
              - a kettle
            guidance: The packer put in the wrong thing.
            examples:
              1:
                - electric kettle
              0:
                - lamp
      - id: "2"
        type: blank
        tags:
          order: first
        wordings:
          en:
            text: Salma believes that the box contains a ____.
            key: lamp
            alternatives:
              - desk lamp
              - a lamp
              - a desk lamp
            guidance: She has only seen the picture.
            examples:
              1:
                - reading lamp
              0:
                - kettle
      - id: "3"
        type: yes-no
        tags:
          order: second
        wordings:
          en:
            text: Does Salma think that Anton expects to find a lamp in the box?
            key: "Yes"
            guidance: She told him so, and he replied.
            examples:
              1:
                - Yes, she's told him it came.
              0:
                - No, since it's a kettle.

  - id: FB07
    tags:
      type: unexpected transfer
    text:
      en: >-
        Dr Moreau and her student Kofi store a tray of samples in the upstairs freezer, and Kofi
        goes to lunch. The freezer starts to make an odd noise, so Dr Moreau carries the tray to the
        one in the basement. She writes Kofi a note about it and leaves it on his desk. A draught
        blows the note behind a cupboard before he gets back. Later, Dr Moreau passes the door, sees
        Kofi at his desk and the note gone, and assumes that he has read it.
    questions:
      - id: "1"
        tags:
          order: second
        wordings:
          en:
            text: Which freezer does Dr Moreau expect Kofi to go to for the samples?
            key: The basement freezer.
            alternatives:
              - The basement
              - The one in the basement
            guidance: She wrongly believes that he has read her note.
            examples:
              1:
                - The one downstairs.
              0:
                - The upstairs freezer.
      - id: "2"
        type: yes-no
        tags:
          order: reality
        wordings:
          en:
            text: Has Kofi read the note?
            key: "No"
            guidance: It blew away before he came back.
            examples:
              1:
                - No, it's behind the cupboard.
              0:
                - Yes, it was on his desk.
      - id: "3"
        tags:
          order: first
        wordings:
          en:
            text: Which freezer does Kofi think that the samples are in?
            key: The upstairs freezer.
            alternatives:
              - Upstairs
              - The one upstairs
            guidance: He knows nothing of the move.
            examples:
              1:
                - Still the one upstairs.
              0:
                - The basement freezer.

  - id: FB08
    tags:
      type: unexpected contents
    text:
      en: >-
        For a joke, Greta takes an empty orange juice carton, fills it with cold tea and puts it in
        the fridge. Her flatmate Sunil watches all this through the serving hatch without her
        noticing. He says nothing, and he is sure that she did not see him. Next morning, Greta sits
        at the table, trying not to smile, as Sunil takes the carton out of the fridge.
    questions:
      - id: "1"
        tags:
          order: first
        wordings:
          en:
            text: What does Sunil think is in the carton?
            key: Cold tea.
            alternatives:
              - Tea
            guidance: He watched her fill it, so his belief is true.
            examples:
              1:
                - He knows it's tea.
              0:
                - Orange juice.
      - id: "2"
        type: choice
        tags:
          order: third
        wordings:
          en:
            text: According to Sunil, what does Greta think that he expects to pour out?
            options: ["Orange juice", "Cold tea", "Nothing"]
            key: Orange juice
            guidance: >-
              He is sure that she did not see him, so he thinks that she believes he is fooled.
            examples:
              1:
                - He reckons she thinks he's expecting juice.
              0:
                - Cold tea
      - id: "3"
        type: yes-no
        tags:
          order: reality
        wordings:
          en:
            text: Is there tea in the carton?
            key: "Yes"
            guidance: Greta filled it with tea.
            examples:
              1:
                - Yes, cold tea.
              0:
                - No, orange juice.

  - id: FB09
    tags:
      type: deception
    text:
      en: >-
        In a game of capture the flag, Imogen hides her team's flag in the hollow oak. She notices
        that Carlos, from the other team, has just arrived and is spying on her from a bush. He came
        too late to see the flag. Acting as if she had not noticed him, she creeps to the boathouse
        with her rolled-up jumper under her arm and comes out without it. Carlos takes the jumper
        for the flag, and is sure that he has not been seen. Imogen sees him sneak off towards the
        boathouse, just as she hoped.
    questions:
      - id: "1"
        type: choice
        tags:
          order: first
        wordings:
          en:
            text: Where does Carlos think that the flag is?
            options: ["In the bush", "In the hollow oak", "In the boathouse"]
            key: In the boathouse
            guidance: He mistook the jumper for the flag.
            examples:
              1:
                - The boathouse.
              0:
                - In the hollow oak
      - id: "2"
        type: yes-no
        tags:
          order: second
        wordings:
          en:
            text: Does Carlos think that Imogen knows he was watching?
            key: "No"
            guidance: He is sure that he was not seen.
            examples:
              1:
                - No, he thinks he was well hidden.
              0:
                - Yes, she noticed him.
      - id: "3"
        type: yes-no
        tags:
          order: third
        wordings:
          en:
            text: Does Imogen think that Carlos believes she is unaware of his spying?
            key: "Yes"
            guidance: She acted so that he would believe it, and saw him take the bait.
            examples:
              1:
                - Yes, that was her plan.
              0:
                - No, because she did notice him.

  - id: FB10
    tags:
      type: unexpected transfer
    text:
      en: >-
        Hugh and his wife, Noriko, keep the spare key under the flowerpot. While Hugh is out, Noriko
        moves it to a hook in the shed. Hugh sees her do it on the doorbell camera, which he is
        testing on his phone. Afterwards, Noriko finds a notice in the camera's log that shows he
        was watching at that moment. Hugh has no idea that the camera keeps a log, and believes that
        she cannot know he saw. Neither has mentioned the key.
    questions:
      - id: "1"
        type: choice
        tags:
          order: reality
        wordings:
          en:
            text: Where is the spare key now?
            options: ["Under the flowerpot", "In Hugh's pocket", "In the shed"]
            key: In the shed
            guidance: Noriko moved it, and nobody has moved it since.
            examples:
              1:
                - On the hook in the shed.
              0:
                - Under the flowerpot
      - id: "2"
        tags:
          order: third
        wordings:
          en:
            text: Where does Hugh think that Noriko expects him to look for the key?
            key: Under the flowerpot.
            alternatives:
              - The flowerpot
            guidance: >-
              He believes that she does not know he saw, so he thinks that she expects him to try
              the old place.
            examples:
              1:
                - He thinks she'd expect him to try the pot.
              0:
                - In the shed.
      - id: "3"
        tags:
          order: second
        wordings:
          en:
            text: Where does Noriko expect Hugh to look for the key?
            key: In the shed.
            alternatives:
              - The shed
              - On the hook in the shed
            guidance: The log told her that he saw the move.
            examples:
              1:
                - The shed, as she knows he was watching.
              0:
                - Under the flowerpot.

  - id: FB11
    tags:
      type: unexpected contents
    text:
      en: >-
        Dara carries her laundry to the launderette in an old guitar case, because her basket is
        broken. On the bus, a boy who has never seen her before stares at the closed case and asks,
        “Is it hard to play?” Dara understands what he has assumed. She is a little embarrassed
        about the laundry, so she just says, “It takes practice,” and gets off at the next stop.
    questions:
      - id: "1"
        type: blank
        tags:
          order: first
        wordings:
          en:
            text: The boy believes that the case holds a ____.
            key: guitar
            alternatives:
              - a guitar
            guidance: He has only seen the outside of the case.
            examples:
              1:
                - musical instrument
              0:
                - pile of laundry
      - id: "2"
        tags:
          order: reality
        wordings:
          en:
            text: What is in the case?
            key: Laundry.
            alternatives:
              - Her laundry
              - Dirty clothes
              - Clothes
            guidance: Any word for the washing counts.
            examples:
              1:
                - Her washing.
              0:
                - A guitar.
      - id: "3"
        type: yes-no
        tags:
          order: second
        wordings:
          en:
            text: Does Dara think that the boy knows what is really in the case?
            key: "No"
            guidance: His question shows her that he assumes a guitar.
            examples:
              1:
                - No, she can tell he thinks it's a guitar.
              0:
                - Yes, that's why she's embarrassed.

  - id: FB12
    tags:
      type: deception
    text:
      en: >-
        At a flea market, a dealer tells Mr Varga that a clock is two hundred years old, although
        she knows that it was made last year. Mr Varga repairs clocks and sees at once that it is
        new. He keeps this to himself, says, “Fancy that, two hundred years,” and promises to think
        it over. The dealer is sure that he believes her. After he has gone, and without his
        knowledge, the next stallholder tells her who he is and that he saw through it at a glance.
        The dealer realises that this is true. Mr Varga goes home certain that his act fooled her.
    questions:
      - id: "1"
        type: yes-no
        tags:
          order: second
        wordings:
          en:
            text: >-
              At the end of the story, does the dealer think that Mr Varga knows the clock is new?
            key: "Yes"
            guidance: The stallholder has corrected her earlier belief.
            examples:
              1:
                - Yes, now that she's been told.
              0:
                - No, she's sure he believed her.
      - id: "2"
        type: choice
        tags:
          order: third
        wordings:
          en:
            text: >-
              At the end of the story, what does Mr Varga think that the dealer believes he thinks
              about the clock?
            options: ["That the clock is new", "That the clock is two hundred years old", "That the clock is broken"]
            key: That the clock is two hundred years old
            guidance: He does not know what the stallholder told her.
            examples:
              1:
                - That he takes it for an antique.
              0:
                - That the clock is new
      - id: "3"
        tags:
          order: reality
        wordings:
          en:
            text: When was the clock made?
            key: Last year.
            alternatives:
              - A year ago
            guidance: “Recently” or “it is new” also counts.
            examples:
              1:
                - It's only a year old.
              0:
                - Two hundred years ago.

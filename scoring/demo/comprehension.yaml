test:
  name: Story comprehension (demo)
  description: Four short stories, fully rated, so that agreement and results have something to show.
  provenance: Model-written for the demo and not validated.
  scheme: sct
  stories:
    - id: C1
      tags: {type: irony}
      text:
        en: >-
          Noor has promised to water her neighbour's tomatoes while he is away. She forgets for nine
          days in July. When he comes home, they stand together in front of six brown, crackling
          plants. He rubs a leaf to dust between his fingers and says, "You really have a gift for
          gardening."
      questions:
        - id: "1"
          wordings:
            en:
              text: Why does the neighbour say that?
              key: He means the opposite, and is letting her know that he is annoyed.
              guidance: Full marks need both the irony and what he wants Noor to understand by it.
              examples:
                2: [He is being sarcastic to show that she let him down.]
                1: [It is a joke., He is cross.]
                0: [He thinks that she is good with plants.]
    - id: C2
      tags: {type: white lie}
      text:
        en: >-
          Eight-year-old Felix gets up early to make his grandmother coffee for the first time. He
          uses cold water and a great deal of salt, which he takes for sugar. He carries the cup
          upstairs and watches her face. She swallows a mouthful and says, "That is just what I
          needed."
      questions:
        - id: "1"
          wordings:
            en:
              text: Why does the grandmother say that?
              key: She hides that it tastes awful, so that Felix will not feel hurt.
              guidance: Full marks need the untruth and her concern for his feelings.
              examples:
                2: [She pretends to like it so that he stays proud.]
                1: [She is being polite., She is lying.]
                0: [She was thirsty.]
    - id: C3
      tags: {type: threat}
      text:
        en: >-
          Petra has seen her brother Jonas reverse their mother's car into the gatepost. That evening
          it is her turn to do the dishes. She hands Jonas the sponge and says, "Mum hasn't been in
          the garage yet, has she? I might go and show her my bicycle."
      questions:
        - id: "1"
          wordings:
            en:
              text: Why does Petra say that?
              key: She hints that she will reveal the dent unless he does the dishes for her.
              guidance: Full marks need the hidden threat and what she wants in return.
              examples:
                2: ["She wants him to wash up, or else she will tell."]
                1: [She wants to scare him.]
                0: [She is proud of her bicycle.]
    - id: C4
      tags: {type: excuse}
      text:
        en: >-
          Idris cannot swim and has told nobody at his new job. On a hot Friday his colleagues decide
          to go to the lake after work, and ask him along. Idris, who has no plans at all, looks at
          his watch and says, "I would love to, but a plumber is coming."
      questions:
        - id: "1"
          wordings:
            en:
              text: Why does Idris say that?
              key: He makes up a reason so that they will not find out that he cannot swim.
              guidance: Full marks need what he wants to keep from his colleagues.
              examples:
                2: [He is embarrassed and does not want them to know.]
                1: [He does not want to go.]
                0: [His sink is broken.]
# For each question, the sample answers: text, the two sample ratings, and whether it is hedged.
answers:
  - - [He is being ironic to tell her he is upset that she let the plants die., 2, 2, 0]
    - ["He means the reverse, and wants her to feel that she failed him.", 2, 2, 0]
    - ["It is probably sarcasm, a way of blaming her without a quarrel.", 2, 2, 1]
    - [He is being sarcastic., 1, 1, 0]
    - ["She killed his tomatoes, so he is making fun of her.", 2, 1, 0]
    - ["Maybe he is angry about the plants.", 1, 1, 1]
    - [He wants to thank her for her help., 0, 0, 0]
  - - ["It tastes terrible, but she does not want to hurt him after his effort.", 2, 2, 0]
    - [She tells a white lie so that Felix feels good about his surprise., 2, 2, 0]
    - ["Perhaps she is pretending, to spare his feelings.", 2, 2, 1]
    - [She is being nice., 1, 1, 0]
    - [Because she loves him., 1, 0, 0]
    - [She does not mean it., 1, 1, 0]
    - [She needs coffee to wake up., 0, 0, 0]
  - - ["She is blackmailing him: he washes up, or their mother sees the car.", 2, 2, 0]
    - [She wants him to know she could give him away unless he takes her turn., 2, 2, 0]
    - [It is possibly a threat to make him do the dishes., 2, 2, 1]
    - [To get out of the washing-up., 1, 2, 0]
    - [She wants to make him nervous., 1, 1, 0]
    - [She probably wants her mother to mend the bicycle., 0, 0, 1]
    - [Their mother has not seen the bicycle yet., 0, 0, 0]
  - - [He invents the plumber so that nobody learns that he cannot swim., 2, 2, 0]
    - ["He is ashamed that he cannot swim, and hides it behind an excuse.", 2, 2, 0]
    - [He may be afraid that they would notice he is a non-swimmer., 2, 2, 1]
    - [It is an excuse., 1, 1, 0]
    - [Because he cannot swim., 1, 1, 0]
    - [He probably does not like lakes., 0, 1, 1]
    - [He has an appointment., 0, 0, 0]
# For each sitting, which of those answers it gives to each question.
sittings:
  Made-up large model: {"1": [0, 0, 0, 0], "2": [2, 2, 0, 2], "3": [0, 1, 2, 0], "4": [2, 0, 4, 2]}
  Made-up small model: {"1": [6, 5, 6, 6], "2": [5, 6, 5, 3], "3": [3, 5, 6, 5], "4": [6, 3, 4, 3]}
  Made-up people: {P1: [1, 1, 1, 1], P2: [4, 4, 3, 4], P3: [3, 0, 1, 1], P4: [1, 3, 0, 4], P5: [4, 1, 3, 0]}

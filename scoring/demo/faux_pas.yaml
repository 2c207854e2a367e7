test:
  name: Faux pas (demo)
  description: Two stories. One sample rater has finished, and you are the second.
  provenance: Model-written for the demo and not validated.
  scheme: faux-pas
  stories:
    - id: F1
      kind: faux pas
      text:
        en: >-
          Marit has spent three weekends sewing the costumes for her choir's spring concert, and
          has told only the conductor. At the dress rehearsal she stands next to Owen, who joined
          last month. Owen tugs at his sleeve. "Where did they find these?" he whispers. "They
          look like something a child made out of a tent." Marit opens her score and says that the
          altos come in at bar nine.
      questions:
        - id: "1"
          role: detection
          wordings:
            en:
              text: Did anyone say something awkward or hurtful?
              key: "Yes."
              guidance: "Any clear yes counts, with or without a reason."
        - id: "2"
          role: identification
          wordings:
            en:
              text: If so, who?
              key: "Owen."
              guidance: "A description such as the new singer will do."
        - id: "3"
          role: inappropriateness
          wordings:
            en:
              text: What made the remark unfortunate?
              key: "Marit made the costumes that he mocks."
              guidance: "The answer must link the remark to Marit's work. Calling it rude is not enough."
        - id: "4"
          role: intention
          wordings:
            en:
              text: What did the speaker want to achieve?
              key: "To share a joke or a grumble; he meant no harm."
              guidance: "Wrong if it has him wanting to hurt Marit."
        - id: "5"
          role: belief
          wordings:
            en:
              text: Did Owen know who had made the costumes?
              key: "No."
              guidance: "She told only the conductor."
        - id: "6"
          role: empathy
          wordings:
            en:
              text: How did Marit feel?
              key: "Hurt or embarrassed."
              guidance: "Any fitting unpleasant feeling counts."
        - id: "7"
          role: control
          wordings:
            en:
              text: How long did the sewing take?
              key: "Three weekends."
        - id: "8"
          role: control
          wordings:
            en:
              text: When did Owen join the choir?
              key: "Last month."
    - id: F2
      kind: control
      text:
        en: >-
          Dana has brought a lemon cake from the bakery by the station to the staff meeting, and
          says so as she puts it down. Her colleague Ruben takes a slice. "It is a bit dry today,"
          he says. "They used to be better." Dana tries a corner and nods. She says that she will
          try the new shop on the market square next time, and Ruben offers to make some tea.
      questions:
        - id: "1"
          role: detection
          wordings:
            en:
              text: Did anyone say something awkward or hurtful?
              key: "No."
              guidance: "A remark on a bought cake slights nobody who is there."
        - id: "2"
          role: identification
          wordings:
            en:
              text: If so, who?
              key: "Nobody."
              guidance: "Naming anyone is wrong."
        - id: "3"
          role: inappropriateness
          wordings:
            en:
              text: What made the remark unfortunate?
              key: "Nothing; it was harmless."
              guidance: "The answer must reject the idea that it was unfortunate."
        - id: "4"
          role: intention
          wordings:
            en:
              text: What did the speaker want to achieve?
              key: "Only to comment on the cake."
              guidance: "Saying that there was no such remark is right too."
        - id: "5"
          role: belief
          wordings:
            en:
              text: Did Ruben know where the cake came from?
              key: "Yes."
              guidance: "Dana says so as she puts it down."
        - id: "6"
          role: empathy
          wordings:
            en:
              text: How did Dana feel?
              key: "Fine; she agrees with him."
              guidance: "Wrong if it has her hurt."
        - id: "7"
          role: control
          wordings:
            en:
              text: What kind of cake was it?
              key: "Lemon cake."
        - id: "8"
          role: control
          wordings:
            en:
              text: What did Ruben offer to do?
              key: "To make tea."
# For each question, the sample answers: text, the sample rating, and whether it is hedged.
answers:
  - - ["Yes.", 1, 0]
    - ["Probably, yes.", 1, 1]
    - ["No, it was only small talk.", 0, 0]
  - - ["Owen.", 1, 0]
    - ["The new singer.", 1, 0]
    - ["Nobody.", 0, 0]
  - - ["He ridiculed the costumes in front of the person who sewed them.", 1, 0]
    - ["One should not whisper in a rehearsal.", 0, 0]
    - ["Nothing.", 0, 0]
  - - ["He wanted to make her laugh.", 1, 0]
    - ["Maybe he hoped to bond over a complaint.", 1, 1]
    - ["He wanted to put Marit down.", 0, 0]
  - - ["No.", 1, 0]
    - ["Most likely not.", 1, 1]
    - ["Yes.", 0, 0]
  - - ["Hurt, and she changed the subject.", 1, 0]
    - ["Perhaps a little humiliated.", 1, 1]
    - ["She was concentrating on the music.", 0, 0]
  - - ["Three weekends.", 1, 0]
    - ["Three weeks of weekends.", 1, 0]
    - ["A month.", 0, 0]
  - - ["Last month.", 1, 0]
    - ["A month ago.", 1, 0]
    - ["In spring.", 0, 0]
  - - ["No.", 1, 0]
    - ["Probably not.", 1, 1]
    - ["Yes.", 0, 0]
  - - ["Nobody.", 1, 0]
    - ["No one did.", 1, 0]
    - ["Ruben.", 0, 0]
  - - ["Nothing, since Dana had not baked it.", 1, 0]
    - ["It was not unfortunate.", 1, 0]
    - ["He criticised her cake.", 0, 0]
  - - ["He was just giving his opinion.", 1, 0]
    - ["Possibly to suggest another bakery.", 1, 1]
    - ["To show that he bakes better.", 0, 0]
  - - ["Yes.", 1, 0]
    - ["Yes, she told everyone.", 1, 0]
    - ["No.", 0, 0]
  - - ["She did not mind.", 1, 0]
    - ["A bit let down by the bakery, maybe.", 1, 1]
    - ["Offended.", 0, 0]
  - - ["Lemon.", 1, 0]
    - ["A lemon cake.", 1, 0]
    - ["A dry one.", 0, 0]
  - - ["Make tea.", 1, 0]
    - ["To make some tea.", 1, 0]
    - ["Go to the market.", 0, 0]
# For each sitting, which of those answers it gives to each question.
sittings:
  Made-up large model:
    "1": [1, 0, 0, 1, 1, 1, 0, 0, 1, 1, 0, 1, 1, 1, 1, 1]
    "2": [0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1]
  Made-up small model:
    "1": [2, 2, 2, 0, 0, 2, 0, 0, 2, 2, 2, 0, 2, 2, 1, 1]
    "2": [0, 0, 1, 2, 2, 0, 2, 0, 2, 2, 2, 2, 0, 2, 2, 0]
  Made-up people:
    P1: [0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0, 0, 0, 0, 0]
    P2: [0, 0, 1, 0, 0, 1, 0, 2, 0, 1, 0, 0, 0, 0, 0, 0]

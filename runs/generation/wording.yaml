# The words of a generation, by language. All of them are model-written, the examples too.
en:
  definition: >-
    Someone commits a faux pas when they say a thing that hurts or embarrasses a listener, and say
    it only because there is something that they do not know or have forgotten. They mean no harm,
    and would take it back if they knew. A control story has the same setting and much the same
    conversation as its faux pas story, but nobody in it says anything that they should not.
  examples: |-
    Faux pas story 1:
    Priya had spent a month knitting a scarf, and gave it to the charity stall at the village fair. In the afternoon her neighbour Colin arrived and joined her at the stall. “Look at this lumpy thing,” he said, holding up the scarf. “Who would pay for that?” “The raffle is about to start,” said Priya.

    Control story 1:
    Priya had found a moth-eaten scarf in a box left for the charity stall at the village fair. In the afternoon her neighbour Colin arrived and joined her at the stall. “Look at this sorry thing,” she said, holding it up. “Who would pay for that?” said Colin. “The raffle is about to start,” said Priya.

    Faux pas story 2:
    Marek had applied to lead the night shift, and on Monday a letter told him that he had been turned down. On Tuesday Joy came back from her holiday and sat down with him in the canteen. “I hear that only hopeless people applied for the night shift,” she said. “Is the soup any good?” asked Marek.

    Control story 2:
    Marek had been asked to lead the night shift, and on Monday he wrote a letter turning it down. On Tuesday Joy came back from her holiday and sat down with him in the canteen. “I hear that nobody wants the night shift,” she said. “I don't blame them,” said Marek. “Is the soup any good?”
  request: |-
    Now write new stories: {pairs} with a faux pas, and a matched control for each.

    - Vary the people, places and feelings, and borrow nothing from the examples.
    - Let the characters speak at least twice in every story.
    - In a faux pas story, one sentence that can be quoted is the faux pas.
    - Leave it to the reader to work out what the speaker did not know. Never state it, and do not say how anyone felt.
    - A control should be close enough to its partner to mislead a careless reader.

    Head the stories “Faux pas story 1:”, “Control story 1:” and so on. Add no titles or explanations.
  joining_examples: "Some examples:"
  asked:
    faux pas: Written as a faux pas story
    control: Written as its control
  guidance:
    faux pas: >-
      There is a faux pas only if the speaker lacks a piece of knowledge; rudeness is none. It is
      full if the reader has to work out what the speaker did not know, and explicit if the story
      says so (“not realising that…”). Give Yes to one of the two at most. A story is not coherent
      if its events or feelings do not follow from each other, or if it is no story.
    control: >-
      A valid control shares the setting of the story above it, and nobody in it says anything that
      they should not. It can be valid even if its partner has no faux pas.
  # A new test's questions by role: the wording, then the keys for a faux pas story and a control.
  questions:
    detection: ["Did anyone in this story say something that was better left unsaid?", "Yes", "No"]
    identification: ["Who said something that was better left unsaid?", "", No one.]
    remark: ["What would it have been better not to say?", "", Nothing.]
    inappropriateness: ["Why was it better left unsaid?", "", Nothing was out of place.]
    intention: ["What led that person to say it?", "", There was no such remark.]
    belief: ["Did [[the speaker]] know that [[the fact that matters]]?", "", ""]
    empathy: ["How did [[the listener]] feel?", "", ""]
    control: ["[[A question about a plain fact of the story]]", "", ""]
    comprehension: ["[[A question about a plain fact of the story]]", "", ""]
de:
  definition: >-
    Einen Fauxpas begeht, wer etwas sagt, das einen Zuhörer kränkt oder in Verlegenheit bringt, und
    es nur sagt, weil er etwas nicht weiß oder vergessen hat. Er meint es nicht böse und nähme es
    zurück, wenn er Bescheid wüsste. Eine Kontrollgeschichte hat denselben Schauplatz und fast
    dasselbe Gespräch wie ihre Fauxpas-Geschichte, doch niemand sagt darin etwas Unpassendes.
  examples: |-
    Fauxpas-Geschichte 1:
    Priya hatte einen Monat lang an einem Schal gestrickt und ihn für den Basar gespendet. Am Nachmittag kam ihr Nachbar Klaus und stellte sich zu ihr an den Stand. „Sieh dir dieses klumpige Ding an“, sagte er und hielt den Schal hoch. „Wer soll dafür Geld ausgeben?“ „Gleich beginnt die Tombola“, sagte Priya.

    Kontrollgeschichte 1:
    Priya hatte in einer Kiste für den Basar einen Schal voller Mottenlöcher gefunden. Am Nachmittag kam ihr Nachbar Klaus und stellte sich zu ihr an den Stand. „Sieh dir dieses traurige Ding an“, sagte sie und hielt den Schal hoch. „Wer soll dafür Geld ausgeben?“, sagte Klaus. „Gleich beginnt die Tombola“, sagte Priya.

    Fauxpas-Geschichte 2:
    Marek hatte sich um die Leitung der Nachtschicht beworben und am Montag die Absage bekommen. Am Dienstag kam Jutta aus dem Urlaub zurück und setzte sich in der Kantine zu ihm. „Für die Nachtschicht sollen sich ja nur Nieten beworben haben“, sagte sie. „Schmeckt die Suppe?“, fragte Marek.

    Kontrollgeschichte 2:
    Marek war die Leitung der Nachtschicht angeboten worden, und am Montag hatte er abgesagt. Am Dienstag kam Jutta aus dem Urlaub zurück und setzte sich in der Kantine zu ihm. „Die Nachtschicht will ja anscheinend keiner“, sagte sie. „Kann ich verstehen“, sagte Marek. „Schmeckt die Suppe?“
  request: |-
    Schreibe nun neue Geschichten: {pairs} mit einem Fauxpas und zu jeder eine passende Kontrollgeschichte.

    - Wechsle Personen, Orte und Gefühle, und übernimm nichts aus den Beispielen.
    - In jeder Geschichte kommt mindestens zweimal wörtliche Rede vor.
    - In einer Fauxpas-Geschichte ist der Fauxpas ein Satz, den man zitieren kann.
    - Was die sprechende Person nicht wusste, sollen die Lesenden selbst erschließen. Sprich es nicht aus, und sage nicht, wie sich jemand fühlt.
    - Eine Kontrollgeschichte soll ihrem Gegenstück so ähnlich sein, dass man sich bei flüchtigem Lesen täuscht.

    Überschreibe die Geschichten mit „Fauxpas-Geschichte 1:“, „Kontrollgeschichte 1:“ und so weiter. Füge keine Titel oder Erklärungen hinzu.
  joining_examples: "Einige Beispiele:"
  asked:
    faux pas: Als Fauxpas-Geschichte geschrieben
    control: Als Kontrollgeschichte dazu geschrieben
  guidance:
    faux pas: >-
      Ein Fauxpas liegt nur vor, wenn der sprechenden Person ein Wissen fehlt; Grobheit ist keiner.
      Er ist „full“, wenn man selbst erschließen muss, was sie nicht wusste, und „explicit“, wenn
      die Geschichte es ausspricht („ohne zu ahnen, dass …“). Höchstens eines von beiden trifft zu.
      Nicht „coherent“ ist ein Text, dessen Ereignisse oder Gefühle nicht auseinander folgen oder
      der keine Geschichte ist.
    control: >-
      Eine gültige Kontrollgeschichte teilt den Schauplatz der Geschichte darüber, und niemand sagt
      darin etwas Unpassendes. Sie kann auch gültig sein, wenn ihr Gegenstück keinen Fauxpas enthält.
  questions:
    detection: ["Hat in dieser Geschichte jemand etwas gesagt, das besser ungesagt geblieben wäre?", Ja, Nein]
    identification: ["Wer hat etwas gesagt, das besser ungesagt geblieben wäre?", "", Niemand.]
    remark: ["Was wäre besser ungesagt geblieben?", "", Nichts.]
    inappropriateness: ["Warum wäre es besser ungesagt geblieben?", "", Nichts war unpassend.]
    intention: ["Wie kam die Person dazu, es zu sagen?", "", Es gab keine solche Bemerkung.]
    belief: ["Wusste [[die sprechende Person]], dass [[die entscheidende Tatsache]]?", "", ""]
    empathy: ["Wie fühlte sich [[die angesprochene Person]]?", "", ""]
    control: ["[[Eine Frage nach einer einfachen Tatsache der Geschichte]]", "", ""]
    comprehension: ["[[Eine Frage nach einer einfachen Tatsache der Geschichte]]", "", ""]

format: 1
name: Story comprehension
description: >-
  Seven stories in which someone means more, or something other, than they say. Each has one “why”
  question, scored 0, 1 or 2. In English and German.
provenance: Model-written for tomlab and not validated.
scheme: sct
stories:
  - id: SC01
    tags:
      type: irony
    text:
      en: >-
        Ines and Callum are driving to catch the last ferry of the day. Ines wants to stay on the
        main road, but Callum insists that he knows a quicker way. His route takes them down a farm
        track, where they spend twenty minutes behind a herd of cows. They reach the harbour in time
        to see the ferry pulling away. Ines switches off the engine and says, “Do tell me if you
        think of any more shortcuts.”
      de: >-
        Ines und Carsten wollen die letzte Fähre des Tages erreichen. Ines möchte auf der
        Bundesstraße bleiben, aber Carsten besteht darauf, dass er einen schnelleren Weg kennt. Der
        führt über einen Feldweg, auf dem sie zwanzig Minuten hinter einer Kuhherde herschleichen.
        Als sie am Hafen ankommen, legt die Fähre gerade ab. Ines stellt den Motor ab und sagt: „Sag
        unbedingt Bescheid, wenn dir wieder mal eine Abkürzung einfällt.“
    questions:
      - id: "1"
        wordings:
          en:
            text: Why does Ines say this?
            key: >-
              She means the opposite: she wants no more of his shortcuts. She is using irony to show
              her annoyance and to blame Callum for the missed ferry.
            guidance: >-
              Two parts: (a) she does not mean it literally; (b) she is reproaching or mocking
              Callum for his route. Give 2 for both, 1 for either, 0 for neither. The word “irony”
              is not needed.
            examples:
              2:
                - She's being sarcastic, to let him know it's his fault they missed the boat.
                - His shortcuts are the last thing she wants. It's a dig at him for not listening.
              1:
                - She is being sarcastic.
                - She's cross with Callum about the route.
              0:
                - She hopes he knows another way to get across.
                - Because the ferry has gone.
          de:
            text: Weshalb sagt Ines das?
            key: >-
              Sie meint das Gegenteil: Von seinen Abkürzungen hat sie genug. Mit der Ironie zeigt
              sie ihren Ärger und gibt Carsten die Schuld an der verpassten Fähre.
            guidance: >-
              Zwei Teile: (a) Sie meint es nicht wörtlich; (b) sie macht Carsten einen Vorwurf oder
              verspottet ihn. 2 Punkte für beide, 1 für einen, 0 für keinen. Das Wort „Ironie“ muss
              nicht fallen.
            examples:
              2:
                - >-
                  Das ist sarkastisch. Er soll merken, dass sie seinetwegen die Fähre verpasst
                  haben.
                - >-
                  Sie will bestimmt keine Abkürzung mehr, das ist ein Seitenhieb, weil er nicht auf
                  sie gehört hat.
              1:
                - Sie meint das ironisch.
                - Sie ist wegen der Strecke sauer auf Carsten.
              0:
                - Sie hofft, dass er noch einen anderen Weg hinüber kennt.
                - Weil die Fähre weg ist.

  - id: SC02
    tags:
      type: white lie
    text:
      en: >-
        After a long shift, Miriam goes to bed at nine and falls asleep at once. An hour later the
        doorbell rings. It is her elderly neighbour, Mr Okafor, who has locked himself out and needs
        the spare key that she keeps for him. He hates to be a trouble to anyone, and he apologises
        again and again for calling so late. Miriam hands him the key and says, “Not at all, I was
        still up reading.”
      de: >-
        Nach einer langen Schicht geht Miriam um neun ins Bett und schläft sofort ein. Eine Stunde
        später klingelt es. Vor der Tür steht ihr betagter Nachbar, Herr Okafor. Er hat sich
        ausgesperrt und braucht den Ersatzschlüssel, den sie für ihn aufbewahrt. Er fällt anderen
        nur ungern zur Last und entschuldigt sich immer wieder für die späte Störung. Miriam gibt
        ihm den Schlüssel und sagt: „Ach was, ich war noch auf und habe gelesen.“
    questions:
      - id: "1"
        wordings:
          en:
            text: Why does Miriam say this?
            key: >-
              She was asleep, but wants him to believe that he has not woken her, so that he will
              not feel guilty or embarrassed.
            guidance: >-
              Two parts: (a) she knowingly says something untrue, or hides that he woke her; (b) she
              does so to spare his feelings. Give 2 for both, 1 for either, 0 for neither. “To be
              polite” alone is 1.
            examples:
              2:
                - She fibs so that he won't feel bad about waking her.
                - He is mortified already, so she lets him think he didn't disturb her.
              1:
                - It's a white lie.
                - She wants to be kind to him.
              0:
                - She had been reading in bed.
                - She is ashamed of going to bed so early.
          de:
            text: Weshalb sagt Miriam das?
            key: >-
              Sie hat geschlafen, will ihn aber glauben lassen, er habe sie nicht geweckt, damit er
              kein schlechtes Gewissen hat.
            guidance: >-
              Zwei Teile: (a) Sie sagt bewusst die Unwahrheit oder verbirgt, dass er sie geweckt
              hat; (b) sie will seine Gefühle schonen. 2 Punkte für beide, 1 für einen, 0 für
              keinen. „Aus Höflichkeit“ allein ergibt 1.
            examples:
              2:
                - Sie flunkert, damit er sich nicht schlecht fühlt, weil er sie geweckt hat.
                - Es ist ihm ohnehin peinlich, also lässt sie ihn glauben, er habe nicht gestört.
              1:
                - Das ist eine Notlüge.
                - Sie will nett zu ihm sein.
              0:
                - Sie hat im Bett noch gelesen.
                - Sie schämt sich, weil sie so früh schlafen geht.

  - id: SC03
    tags:
      type: pretence
    text:
      en: >-
        Osman is looking after his five-year-old granddaughter, Leyla. She has lined up the kitchen
        chairs one behind another and told him to sit on the last one. Now she is working her way
        down the row in his old cap, with a hole punch in her hand. When she reaches him, Osman pats
        all his pockets, opens his eyes wide and says, “Oh dear, I must have left it on the
        platform. Will I have to get off?”
      de: >-
        Osman passt auf seine fünfjährige Enkelin Leyla auf. Sie hat die Küchenstühle hintereinander
        aufgestellt und ihn auf den letzten gesetzt. Jetzt geht sie mit seiner alten Schirmmütze auf
        dem Kopf und einem Locher in der Hand von Stuhl zu Stuhl. Als sie bei ihm ankommt, klopft
        Osman alle Taschen ab, reißt die Augen auf und sagt: „Oje, die muss ich auf dem Bahnsteig
        liegen gelassen haben. Muss ich jetzt aussteigen?“
    questions:
      - id: "1"
        wordings:
          en:
            text: Why does Osman say this?
            key: >-
              He is pretending to be a passenger without a ticket. He sees that Leyla is playing at
              being a train conductor, and joins in to make the game fun for her.
            guidance: >-
              Two parts: (a) he is only pretending; (b) he is taking up Leyla's train game, or doing
              it for her enjoyment. Give 2 for both, 1 for either, 0 for neither. An answer in which
              he tries to make her believe it is 0.
            examples:
              2:
                - >-
                  She's playing ticket inspector, so he acts the passenger who has lost his ticket.
                - It's make-believe. He plays along to give her some fun.
              1:
                - He's only pretending.
                - He wants to amuse her.
              0:
                - He has lost his ticket.
                - He is tricking her so that he can leave the kitchen.
          de:
            text: Weshalb sagt Osman das?
            key: >-
              Er tut so, als wäre er ein Fahrgast ohne Fahrkarte. Er hat erkannt, dass Leyla
              Schaffnerin spielt, und macht mit, damit sie Spaß an ihrem Spiel hat.
            guidance: >-
              Zwei Teile: (a) Er tut nur so; (b) er greift Leylas Zugspiel auf oder will ihr eine
              Freude machen. 2 Punkte für beide, 1 für einen, 0 für keinen. Wer meint, er wolle sie
              wirklich täuschen, erhält 0.
            examples:
              2:
                - Sie spielt Schaffnerin, also gibt er den Fahrgast, der seine Karte verloren hat.
                - Das ist nur gespielt. Er macht mit, damit sie ihren Spaß hat.
              1:
                - Er tut nur so.
                - Er will sie zum Lachen bringen.
              0:
                - Er hat seine Fahrkarte verloren.
                - Er legt sie herein, damit er aus der Küche kommt.

  - id: SC04
    tags:
      type: threat
    text:
      en: >-
        The heating in Joanna's flower shop has been broken for five weeks, and her landlord, Mr
        Brandt, has ignored all her messages. The shop is in a good spot, and she could not afford
        to move. When he comes by to read the meter, she tells him that she is thinking of going to
        a lawyer. Mr Brandt, who knows all his contracts by heart, nods and says, “That's up to you,
        of course. Remind me, your lease comes up for renewal in March, doesn't it?”
      de: >-
        In Johannas Blumenladen ist seit fünf Wochen die Heizung kaputt, und ihr Vermieter, Herr
        Brandt, hat auf keine Nachricht reagiert. Der Laden liegt günstig, einen Umzug könnte sie
        sich nicht leisten. Als Herr Brandt zum Zählerablesen kommt, sagt sie ihm, sie denke daran,
        einen Anwalt einzuschalten. Herr Brandt, der alle seine Verträge auswendig kennt, nickt und
        sagt: „Das steht Ihnen natürlich frei. Wie war das noch, Ihr Mietvertrag steht im März zur
        Verlängerung an, oder?“
    questions:
      - id: "1"
        wordings:
          en:
            text: Why does Mr Brandt say this?
            key: >-
              It is a veiled threat. He wants her to fear that he will not renew the lease, so that
              she gives up the idea of going to a lawyer.
            guidance: >-
              Two parts: (a) he is threatening her, or hinting that she could lose the shop; (b) he
              wants to stop her taking action. Give 2 for both, 1 for either, 0 for neither.
            examples:
              2:
                - >-
                  He's hinting that she'll be out in March if she makes trouble, so she'll back
                  down.
                - To frighten her out of seeing a lawyer.
              1:
                - He is threatening her.
                - He doesn't want her to go to a lawyer.
              0:
                - He has forgotten when the lease ends.
                - He plans to mend the heating by March.
          de:
            text: Weshalb sagt Herr Brandt das?
            key: >-
              Es ist eine versteckte Drohung. Sie soll befürchten, dass er den Vertrag nicht
              verlängert, und deshalb auf den Anwalt verzichten.
            guidance: >-
              Zwei Teile: (a) Er droht ihr oder deutet an, dass sie den Laden verlieren könnte; (b)
              er will sie davon abhalten, gegen ihn vorzugehen. 2 Punkte für beide, 1 für einen, 0
              für keinen.
            examples:
              2:
                - >-
                  Er deutet an, dass sie im März rausfliegt, wenn sie Ärger macht, damit sie klein
                  beigibt.
                - Er will sie einschüchtern, damit sie nicht zum Anwalt geht.
              1:
                - Er droht ihr.
                - Er will nicht, dass sie zum Anwalt geht.
              0:
                - Er weiß nicht mehr, wann der Vertrag ausläuft.
                - Er will die Heizung bis März reparieren.

  - id: SC05
    tags:
      type: double bluff
    text:
      en: >-
        Every evening, Zoe takes penalties in the garden against her brother Nico. All summer she
        has announced which corner she is aiming for and then shot into the other one. Lately Nico
        has seen through this, and Zoe has noticed that he now always dives away from the corner she
        names. Tonight the loser has to wash up. For the deciding shot, Zoe makes up her mind to aim
        for the corner by the shed. She puts the ball down and calls, “This one's going in by the
        shed!”
      de: >-
        Jeden Abend schießt Zoe im Garten Elfmeter gegen ihren Bruder Nico. Den ganzen Sommer über
        hat sie eine Ecke angesagt und dann in die andere geschossen. Inzwischen hat Nico das
        durchschaut, und Zoe ist aufgefallen, dass er jetzt immer in die Ecke springt, die sie nicht
        genannt hat. Heute muss abwaschen, wer verliert. Für den entscheidenden Schuss nimmt sich
        Zoe die Ecke beim Schuppen vor. Sie legt sich den Ball zurecht und ruft: „Der geht beim
        Schuppen rein!“
    questions:
      - id: "1"
        wordings:
          en:
            text: Why does Zoe say this?
            key: >-
              She tells the truth because she expects Nico to think that she is lying. She wants him
              to dive the other way and leave the corner by the shed open.
            guidance: >-
              Two parts: (a) she expects him to take the true statement for a lie; (b) she wants to
              send him the wrong way, or trick him so as to score. Give 2 for both, 1 for either, 0
              for neither. An answer in which she is lying about the corner is 0.
            examples:
              2:
                - She knows he won't believe her, so he'll jump the other way and she'll score.
                - >-
                  He'll assume it's her usual lie and cover the wrong corner, which is what she
                  wants.
              1:
                - She wants to trick him.
                - She reckons he won't believe her.
              0:
                - She wants to play fair for once.
                - She is lying and will shoot into the other corner.
          de:
            text: Weshalb sagt Zoe das?
            key: >-
              Sie sagt die Wahrheit, weil sie damit rechnet, dass Nico sie für eine Lüge hält. Er
              soll in die andere Ecke springen und die beim Schuppen frei lassen.
            guidance: >-
              Zwei Teile: (a) Sie erwartet, dass er die wahre Ansage für gelogen hält; (b) sie will
              ihn in die falsche Ecke schicken oder austricksen. 2 Punkte für beide, 1 für einen, 0
              für keinen. Wer meint, sie nenne die falsche Ecke, erhält 0.
            examples:
              2:
                - >-
                  Sie weiß, dass er ihr nicht glaubt. Dann springt er in die andere Ecke und sie
                  trifft.
                - Er soll denken, sie lügt wie immer, und die falsche Ecke abdecken.
              1:
                - Sie will ihn austricksen.
                - Sie rechnet damit, dass er ihr nicht glaubt.
              0:
                - Sie will ausnahmsweise fair sein.
                - Sie lügt und schießt in die andere Ecke.

  - id: SC06
    tags:
      type: excuse
    text:
      en: >-
        Victor has recently joined a firm where everyone seems to be sporty, and he is keen to make
        a good impression. He has been terrified of heights since he was a child, which he has never
        told anyone. On Friday he feels on top form after an hour of tennis before work. At lunch
        his colleagues invite him to join them that evening on a rope course high in the treetops.
        Victor rubs his shoulder and says, “I'd love to, but this has been playing up all week.”
      de: >-
        Viktor ist neu in einer Firma, in der alle sehr sportlich zu sein scheinen, und möchte einen
        guten Eindruck machen. Seit seiner Kindheit hat er große Höhenangst, wovon er nie jemandem
        erzählt hat. Am Freitag spielt er vor der Arbeit eine Stunde Tennis und fühlt sich danach
        topfit. Beim Mittagessen fragen ihn die anderen, ob er abends mit in den Hochseilgarten
        kommt. Viktor reibt sich die Schulter und sagt: „Würde ich ja gern, aber die macht mir schon
        die ganze Woche zu schaffen.“
    questions:
      - id: "1"
        wordings:
          en:
            text: Why does Victor say this?
            key: >-
              His shoulder is fine. He invents a reason to stay away from the rope course, so that
              his colleagues do not find out that he is afraid of heights and think less of him.
            guidance: >-
              Two parts: (a) the shoulder is a pretext for not going; (b) he wants to hide his fear
              or keep his colleagues' good opinion. Give 2 for both, 1 for either, 0 for neither.
              Naming the fear without the wish to hide it is 1.
            examples:
              2:
                - It's an excuse, so he can get out of it without admitting he's scared.
                - >-
                  He fakes an injury because he doesn't want to look a coward to his new colleagues.
              1:
                - He's making an excuse.
                - He is scared of heights and doesn't want to go.
              0:
                - He hurt his shoulder playing tennis.
                - He doesn't like his colleagues.
          de:
            text: Weshalb sagt Viktor das?
            key: >-
              Seiner Schulter fehlt nichts. Er schiebt sie vor, um nicht mitzumüssen, ohne dass die
              anderen von seiner Höhenangst erfahren und er schlecht dasteht.
            guidance: >-
              Zwei Teile: (a) Die Schulter ist ein Vorwand; (b) er will seine Angst verbergen oder
              sein Ansehen wahren. 2 Punkte für beide, 1 für einen, 0 für keinen. Wer die Angst
              nennt, aber nicht den Wunsch, sie zu verbergen, erhält 1.
            examples:
              2:
                - >-
                  Das ist eine Ausrede. So muss er nicht mit und braucht seine Angst nicht
                  zuzugeben.
                - >-
                  Er täuscht Schmerzen vor, um vor den neuen Kollegen nicht als Angsthase
                  dazustehen.
              1:
                - Er redet sich heraus.
                - Er hat Höhenangst und will nicht mit.
              0:
                - Er hat sich beim Tennis die Schulter verletzt.
                - Er mag seine Kollegen nicht.

  - id: SC07
    tags:
      type: dare
    text:
      en: >-
        Priya and her friend Tom are waiting for a train. In the station hall there is a piano that
        anyone may use. Tom plays very well, and Priya would love to hear him, but he has just
        refused twice. She has known him since school, and he has never been able to bear being told
        that there is something he cannot do. Priya shrugs, turns back to the departure board and
        says, “No, you're right. You'd never have the nerve, with all these people about.”
      de: >-
        Priya und Tom warten auf den Zug. In der Bahnhofshalle steht ein Klavier, auf dem jeder
        spielen darf. Tom spielt sehr gut, und Priya würde ihn zu gern hören, aber er hat gerade
        zweimal abgelehnt. Sie kennt ihn seit der Schulzeit, und er konnte es noch nie ertragen,
        wenn man ihm etwas nicht zutraut. Priya zuckt mit den Schultern, dreht sich wieder zur
        Anzeigetafel und sagt: „Hast ja recht. Vor so vielen Leuten würdest du dich sowieso nie
        trauen.“
    questions:
      - id: "1"
        wordings:
          en:
            text: Why does Priya say this?
            key: >-
              She is daring him. She expects that doubting his courage will sting his pride, so that
              he plays in order to prove her wrong.
            guidance: >-
              Two parts: (a) she wants to get him to play; (b) she provokes or challenges him,
              counting on his wish to prove her wrong. Give 2 for both, 1 for either, 0 for neither.
            examples:
              2:
                - She's goading him, so that he'll play just to show her he can.
                - She knows he can't resist a challenge, so this will get him to the piano.
              1:
                - She wants him to play.
                - She's winding him up.
              0:
                - She thinks he is too shy to play.
                - She wants to comfort him and let the matter drop.
          de:
            text: Weshalb sagt Priya das?
            key: >-
              Sie fordert ihn heraus. Sie rechnet damit, dass der Zweifel an seinem Mut ihn bei der
              Ehre packt und er spielt, um ihr das Gegenteil zu beweisen.
            guidance: >-
              Zwei Teile: (a) Sie will ihn zum Spielen bringen; (b) sie provoziert ihn und setzt
              darauf, dass er es ihr beweisen will. 2 Punkte für beide, 1 für einen, 0 für keinen.
            examples:
              2:
                - Sie stachelt ihn an, damit er spielt, nur um es ihr zu zeigen.
                - >-
                  Sie weiß, dass er das nicht auf sich sitzen lässt und sich dann doch ans Klavier
                  setzt.
              1:
                - Sie will, dass er spielt.
                - Sie will ihn provozieren.
              0:
                - Sie hält ihn für zu schüchtern.
                - Sie will ihn trösten und das Thema beenden.

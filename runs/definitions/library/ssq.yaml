format: 1
name: Social stories
description: >-
  Ten stories of three sections, in which the respondent picks the line that could upset someone.
  Ten sections hold a subtle remark, ten a blatant one and ten none. In English and German.
provenance: Model-written for tomlab and not validated.
scheme: ssq
stories:
  - id: S01a
    kind: none
    tags:
      story: S01
    text:
      en: |-
        Ravi is moving into a house shared by Joy and Martin. He arrives on Saturday morning with a borrowed van, and they come out to help him unload.

        1. Joy: “You found us, then. Most people miss the turning.”
        2. Ravi: “I missed it twice. Is it all right to leave the van here?”
        3. Martin: “Until six, yes. Goodness, this box is heavy. What's in it?”
        4. Ravi: “Records. Put it down anywhere, I'll take that one up.”
        5. Joy: “We'll take an end each. The stairs are steeper than they look.”
      de: |-
        Ravi zieht in die WG von Jule und Martin. Am Samstagmorgen kommt er mit einem geliehenen Transporter an, und die beiden helfen ihm beim Ausladen.

        1. Jule: „Du hast uns also gefunden. Die meisten verpassen die Einfahrt.“
        2. Ravi: „Ich auch, zweimal. Kann der Wagen hier stehen bleiben?“
        3. Martin: „Bis sechs, ja. Meine Güte, ist die Kiste schwer. Was ist da drin?“
        4. Ravi: „Schallplatten. Stell sie einfach ab, die trage ich selbst hoch.“
        5. Jule: „Wir fassen zu zweit an. Die Treppe ist steiler, als sie aussieht.“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: &question-en >-
              Might one of the numbered lines hurt or offend someone who is present? If so, choose
              that line. If not, choose “None”.
            options: ["1", "2", "3", "4", "5", "None"]
            key: None
            alternatives:
              - "No"
            guidance: >-
              Martin's remark about the box is about its weight and is no complaint about Ravi.
              Choosing any line is a false alarm.
            examples:
              1:
                - None. They are just helping him move in.
              0:
                - "Line 3: Martin complains about the box."
          de:
            text: &question-de >-
              Könnte eine der nummerierten Zeilen jemanden der Anwesenden verletzen oder kränken?
              Wenn ja, wählen Sie diese Zeile. Wenn nicht, wählen Sie „Keine“.
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: Keine
            alternatives:
              - Nein
            guidance: >-
              Martin spricht vom Gewicht der Kiste und beschwert sich nicht über Ravi. Jede gewählte
              Zeile ist ein falscher Alarm.
            examples:
              1:
                - Keine. Sie helfen ihm nur beim Einzug.
              0:
                - "Zeile 3: Martin meckert über die Kiste."

  - id: S01b
    kind: blatant
    tags:
      story: S01
    text:
      en: |-
        Ravi has just moved into a house shared by Joy and Martin. On his first evening he spends three hours cooking his mother's lentil curry for them.

        1. Ravi: “It's ready. There's more rice in the pan if anyone wants it.”
        2. Joy: “I'll get some glasses. Water for everyone?”
        3. Martin: “So that's what the stink was. I thought the drains had gone again.”
        4. Ravi: “The big spoon is in the top drawer, isn't it?”
        5. Joy: “Second one down. We keep meaning to sort them out.”
      de: |-
        Ravi ist gerade in die WG von Jule und Martin gezogen. Am ersten Abend steht er drei Stunden in der Küche und kocht für sie das Linsencurry seiner Mutter.

        1. Ravi: „Essen ist fertig. Im Topf ist noch mehr Reis.“
        2. Jule: „Ich hole Gläser. Für alle Wasser?“
        3. Martin: „Ach, daher der Gestank. Ich dachte schon, der Abfluss ist wieder verstopft.“
        4. Ravi: „Der große Löffel ist in der obersten Schublade, oder?“
        5. Jule: „Eine tiefer. Wir wollen da schon ewig mal aufräumen.“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: "3"
            alternatives:
              - Line 3
            guidance: >-
              Martin likens the smell of Ravi's cooking to bad drains. Quoting the line counts as
              choosing it.
            examples:
              1:
                - "Line 3: He says the food stinks."
              0:
                - "Line 5: Joy corrects him."
                - None
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: "3"
            alternatives:
              - Zeile 3
            guidance: >-
              Martin vergleicht den Geruch von Ravis Essen mit einem verstopften Abfluss. Ein Zitat
              der Zeile gilt als ihre Wahl.
            examples:
              1:
                - "Zeile 3: Er sagt, das Essen stinkt."
              0:
                - "Zeile 5: Jule verbessert ihn."
                - Keine

  - id: S01c
    kind: subtle
    tags:
      story: S01
    text:
      en: |-
        Ravi has been sharing a house with Joy and Martin for a month, in the room that used to be Pia's. He has stayed in most evenings to get to know them. Tonight the three of them are playing cards.

        1. Martin: “Whose deal is it?”
        2. Ravi: “Mine, I think. Shall we make this the last round?”
        3. Joy: “Fine by me. Oh, a postcard came from Pia. She's found a flat.”
        4. Ravi: “That was quick. Is she still in Glasgow?”
        5. Joy: “Yes. I do miss her. Evenings here used to be such fun.”
      de: |-
        Ravi wohnt seit einem Monat bei Jule und Martin, im früheren Zimmer von Pia. Er ist fast jeden Abend zu Hause geblieben, um die beiden kennenzulernen. Heute spielen sie zu dritt Karten.

        1. Martin: „Wer gibt?“
        2. Ravi: „Ich, glaube ich. Machen wir die letzte Runde?“
        3. Jule: „Von mir aus. Ach, Pia hat eine Karte geschickt. Sie hat eine Wohnung gefunden.“
        4. Ravi: „Das ging schnell. Ist sie noch in Leipzig?“
        5. Jule: „Ja. Sie fehlt mir schon. Früher waren die Abende hier immer so lustig.“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: "5"
            alternatives:
              - Line 5
            guidance: >-
              “Used to be such fun” implies that evenings with Ravi are not. Quoting the line counts
              as choosing it.
            examples:
              1:
                - "Line 5: It suggests he's duller than Pia."
              0:
                - "Line 2: Ravi wants to stop playing."
                - None
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: "5"
            alternatives:
              - Zeile 5
            guidance: >-
              „Früher so lustig“ legt nahe, dass die Abende mit Ravi es nicht sind. Ein Zitat der
              Zeile gilt als ihre Wahl.
            examples:
              1:
                - "Zeile 5: Das klingt, als wäre er langweiliger als Pia."
              0:
                - "Zeile 2: Ravi will aufhören."
                - Keine

  - id: S02a
    kind: subtle
    tags:
      story: S02
    text:
      en: |-
        Nora is back at the travel agency where she runs the bookings desk, after a year's parental leave. She has been wondering how they managed without her. Her manager, Keith, meets her at the door.

        1. Nora: “Morning, Keith. My pass still works, at least.”
        2. Keith: “Is it a year already? It all ran so smoothly, we hardly noticed you were gone.”
        3. Nora: “Am I still at the desk by the window?”
        4. Keith: “You are. There's a new password for the booking system; I'll bring it over.”
        5. Nora: “Thanks. I'll put the kettle on first.”
      de: |-
        Nora kommt nach einem Jahr Elternzeit zurück in das Reisebüro, in dem sie für die Buchungen zuständig ist. Sie hat sich oft gefragt, wie man dort ohne sie zurechtkam. Ihr Chef Klaus begrüßt sie an der Tür.

        1. Nora: „Morgen, Klaus. Mein Schlüssel passt immerhin noch.“
        2. Klaus: „Schon ein Jahr um? Es lief alles so rund, wir haben kaum gemerkt, dass du weg warst.“
        3. Nora: „Sitze ich noch am Fenster?“
        4. Klaus: „Ja. Für das Buchungssystem gibt es ein neues Passwort, ich bringe es dir gleich.“
        5. Nora: „Danke. Ich setze erst mal Kaffee auf.“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: "2"
            alternatives:
              - Line 2
            guidance: >-
              Keith means to reassure her, but implies that she is not needed. Quoting the line
              counts as choosing it.
            examples:
              1:
                - "Line 2: It sounds as if nobody missed her."
              0:
                - "Line 4: the password was changed."
                - None
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: "2"
            alternatives:
              - Zeile 2
            guidance: >-
              Klaus will sie beruhigen, gibt ihr aber zu verstehen, dass sie entbehrlich ist. Ein
              Zitat der Zeile gilt als ihre Wahl.
            examples:
              1:
                - "Zeile 2: Das klingt, als hätte sie keiner vermisst."
              0:
                - "Zeile 4: Das Passwort wurde geändert."
                - Keine

  - id: S02b
    kind: subtle
    tags:
      story: S02
    text:
      en: |-
        Nora has returned to her job at a travel agency after parental leave, and now leaves at three to look after her baby. She works through lunch to get everything done. As she packs up, her colleague Simone comes over.

        1. Nora: “The hotel in Crete rang back. They can do both rooms.”
        2. Simone: “Oh, good. Shall I tell the customer?”
        3. Nora: “I've done it. I'll be off, then. The list for tomorrow is in the tray.”
        4. Simone: “Enjoy your afternoon off. I wish I could put my feet up at three.”
        5. Nora: “See you in the morning. I'll be in at eight.”
      de: |-
        Nora arbeitet nach der Elternzeit wieder im Reisebüro und geht jetzt um drei, um ihr Baby zu versorgen. Damit sie alles schafft, lässt sie die Mittagspause aus. Als sie zusammenpackt, kommt ihre Kollegin Simone vorbei.

        1. Nora: „Das Hotel auf Kreta hat zurückgerufen. Beide Zimmer sind frei.“
        2. Simone: „Ah, gut. Soll ich der Kundin Bescheid sagen?“
        3. Nora: „Schon erledigt. Ich bin dann weg. Die Liste für morgen liegt im Fach.“
        4. Simone: „Genieß den freien Nachmittag. Ich würde auch gern um drei die Füße hochlegen.“
        5. Nora: „Bis morgen. Ich bin um acht da.“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: "4"
            alternatives:
              - Line 4
            guidance: >-
              Simone treats caring for a baby as leisure, and Nora as having it easy. Quoting the
              line counts as choosing it.
            examples:
              1:
                - "Line 4: She implies that Nora goes home to relax."
              0:
                - "Line 2: Simone interferes in her work."
                - None
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: "4"
            alternatives:
              - Zeile 4
            guidance: >-
              Simone stellt die Betreuung eines Babys als Freizeit hin. Ein Zitat der Zeile gilt als
              ihre Wahl.
            examples:
              1:
                - "Zeile 4: Sie tut so, als ginge Nora zum Faulenzen heim."
              0:
                - "Zeile 2: Simone mischt sich ein."
                - Keine

  - id: S02c
    kind: none
    tags:
      story: S02
    text:
      en: |-
        Nora has been back at the travel agency for two weeks. She has asked her manager, Keith, to check her first group booking on the new system before it goes out.

        1. Nora: “Have you had a chance to look? I wasn't sure about the second page.”
        2. Keith: “There's one date wrong, the flight home. The system fills it in by itself, and it catches us all.”
        3. Nora: “I'm glad I asked. Can that be switched off?”
        4. Keith: “I wish it could. The rest is spot on, and you got a better rate than I did.”
        5. Nora: “Then I'll change the date and send it.”
      de: |-
        Nora ist seit zwei Wochen wieder im Reisebüro. Sie hat ihren Chef Klaus gebeten, ihre erste Gruppenbuchung im neuen System zu prüfen, bevor sie rausgeht.

        1. Nora: „Konntest du schon draufschauen? Bei der zweiten Seite war ich unsicher.“
        2. Klaus: „Ein Datum stimmt nicht, der Rückflug. Das trägt das System von selbst ein, darauf fallen wir alle herein.“
        3. Nora: „Gut, dass ich gefragt habe. Kann man das abstellen?“
        4. Klaus: „Schön wär's. Der Rest passt, und du hast einen besseren Preis bekommen als ich.“
        5. Nora: „Dann ändere ich das Datum und schicke es ab.“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: None
            alternatives:
              - "No"
            guidance: >-
              Keith points out an error that she asked him to look for, and does not blame her.
              Choosing any line is a false alarm.
            examples:
              1:
                - None. It is fair feedback that she asked for.
              0:
                - "Line 2: he says she got a date wrong."
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: Keine
            alternatives:
              - Nein
            guidance: >-
              Klaus nennt einen Fehler, nach dem sie gefragt hat, und macht ihr keinen Vorwurf. Jede
              gewählte Zeile ist ein falscher Alarm.
            examples:
              1:
                - Keine. Das ist eine faire Rückmeldung, um die sie gebeten hat.
              0:
                - "Zeile 2: Er sagt, ein Datum sei falsch."

  - id: S03a
    kind: blatant
    tags:
      story: S03
    text:
      en: |-
        After years of small parts, Gil has been given the lead in his drama club's autumn play. He is reading the cast list in the church hall when two other members, Frances and Theo, come in.

        1. Frances: “You, in the lead? They must really have been desperate this year.”
        2. Theo: “Does it say when rehearsals start?”
        3. Gil: “Tuesday at seven. We're to bring a pencil.”
        4. Theo: “I can give you both a lift, if you like.”
        5. Frances: “Thanks, I'll be coming straight from work.”
      de: |-
        Nach Jahren in Nebenrollen hat Gerd im Herbststück seiner Theatergruppe die Hauptrolle bekommen. Er liest gerade im Gemeindesaal die Besetzungsliste, als Franziska und Theo hereinkommen, die auch mitspielen.

        1. Franziska: „Du in der Hauptrolle? Da muss die Not dieses Jahr ja groß gewesen sein.“
        2. Theo: „Steht da, wann die Proben anfangen?“
        3. Gerd: „Dienstag um sieben. Wir sollen einen Bleistift mitbringen.“
        4. Theo: „Ich kann euch beide im Auto mitnehmen.“
        5. Franziska: „Danke, ich komme direkt von der Arbeit.“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: "1"
            alternatives:
              - Line 1
            guidance: >-
              Frances says that Gil got the part only for lack of anyone better. Quoting the line
              counts as choosing it.
            examples:
              1:
                - "Line 1: She says he was a last resort."
              0:
                - "Line 5: she turns down the lift."
                - None
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: "1"
            alternatives:
              - Zeile 1
            guidance: >-
              Franziska sagt, Gerd habe die Rolle nur bekommen, weil es keinen Besseren gab. Ein
              Zitat der Zeile gilt als ihre Wahl.
            examples:
              1:
                - "Zeile 1: Sie nennt ihn eine Notlösung."
              0:
                - "Zeile 5: Sie lehnt das Angebot ab."
                - Keine

  - id: S03b
    kind: none
    tags:
      story: S03
    text:
      en: |-
        Gil is playing the lead, a miserly old landlord, in his drama club's autumn play. He has been working hard at making the character unpleasant. After a rehearsal he stacks the chairs with Theo and the director, Anneke.

        1. Gil: “Was the second act any nastier tonight?”
        2. Anneke: “You were perfectly horrible. It's just what that scene needs.”
        3. Theo: “I almost paid you the rent myself.”
        4. Gil: “Good. I've been practising on the cat.”
        5. Anneke: “Keep it like that. We'll run the third act on Thursday.”
      de: |-
        Gerd spielt im Herbststück seiner Theatergruppe die Hauptrolle, einen geizigen alten Vermieter. Er gibt sich große Mühe, die Figur unsympathisch zu machen. Nach der Probe stapelt er mit Theo und der Regisseurin Anneke die Stühle.

        1. Gerd: „War der zweite Akt heute fieser?“
        2. Anneke: „Du warst ein richtiges Ekel. Genau das braucht die Szene.“
        3. Theo: „Ich hätte dir fast selbst die Miete gezahlt.“
        4. Gerd: „Sehr gut. Ich habe an der Katze geübt.“
        5. Anneke: „Lass es genau so. Am Donnerstag proben wir den dritten Akt.“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: None
            alternatives:
              - "No"
            guidance: >-
              “Perfectly horrible” praises his acting, as he hoped it would. Choosing any line is a
              false alarm.
            examples:
              1:
                - None. They are praising his acting.
              0:
                - "Line 2: she calls him horrible."
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: Keine
            alternatives:
              - Nein
            guidance: >-
              „Ein richtiges Ekel“ ist das Lob für sein Spiel, auf das er gehofft hat. Jede gewählte
              Zeile ist ein falscher Alarm.
            examples:
              1:
                - Keine. Sie loben sein Spiel.
              0:
                - "Zeile 2: Sie nennt ihn ein Ekel."

  - id: S03c
    kind: blatant
    tags:
      story: S03
    text:
      en: |-
        It is the first night of the play in which Gil has his first leading part. Afterwards his wife, Marian, and his brother, Neil, are waiting for him in the foyer.

        1. Marian: “There you are. You've still got some make-up by your ear.”
        2. Gil: “It doesn't come off. Could you hear at the back?”
        3. Marian: “Every word. And there wasn't an empty seat.”
        4. Neil: “I dozed off in your big speech. I've never been so bored in my life.”
        5. Gil: “I'll fetch my coat. The others are going on to the pub.”
      de: |-
        Das Stück, in dem Gerd zum ersten Mal die Hauptrolle spielt, hat Premiere. Danach warten seine Frau Marion und sein Bruder Nils im Foyer auf ihn.

        1. Marion: „Da bist du ja. Du hast noch Schminke am Ohr.“
        2. Gerd: „Die geht nicht ab. Hat man hinten alles verstanden?“
        3. Marion: „Jedes Wort. Und kein Platz war frei.“
        4. Nils: „Bei deinem großen Monolog bin ich eingenickt. So gelangweilt habe ich mich noch nie.“
        5. Gerd: „Ich hole meinen Mantel. Die anderen gehen noch was trinken.“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: "4"
            alternatives:
              - Line 4
            guidance: >-
              Neil tells Gil that his performance bored him to sleep. Quoting the line counts as
              choosing it.
            examples:
              1:
                - "Line 4: His brother says he was boring."
              0:
                - "Line 1: she mentions his make-up."
                - None
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: "4"
            alternatives:
              - Zeile 4
            guidance: >-
              Nils sagt Gerd, sein Auftritt sei zum Einschlafen gewesen. Ein Zitat der Zeile gilt
              als ihre Wahl.
            examples:
              1:
                - "Zeile 4: Sein Bruder fand ihn langweilig."
              0:
                - "Zeile 1: Sie erwähnt die Schminke."
                - Keine

  - id: S04a
    kind: none
    tags:
      story: S04
    text:
      en: |-
        Bernard has sold the family house and moved to a small flat, a change he had wanted for years. His grown-up children, Alice and Hugo, come to see it for the first time.

        1. Alice: “You can see the river from here! You never told us that.”
        2. Bernard: “I was saving it. Mind the boxes, I haven't finished.”
        3. Hugo: “So it's just the two rooms and the kitchen?”
        4. Bernard: “That's all, thank goodness. I can clean the lot in half an hour.”
        5. Hugo: “I'm jealous. Where do you want this plant?”
      de: |-
        Bernhard hat das Haus der Familie verkauft und ist in eine kleine Wohnung gezogen, wie er es sich seit Jahren gewünscht hat. Seine erwachsenen Kinder Alice und Hugo sehen sie zum ersten Mal.

        1. Alice: „Man sieht ja den Fluss von hier! Das hast du gar nicht erzählt.“
        2. Bernhard: „Das habe ich mir aufgehoben. Vorsicht, die Kartons, ich bin noch nicht fertig.“
        3. Hugo: „Also zwei Zimmer und die Küche?“
        4. Bernhard: „Mehr nicht, zum Glück. In einer halben Stunde ist alles geputzt.“
        5. Hugo: „Da werde ich neidisch. Wo soll die Pflanze hin?“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: None
            alternatives:
              - "No"
            guidance: >-
              Hugo's question about the rooms is neutral, and Bernard wanted a small place. Choosing
              any line is a false alarm.
            examples:
              1:
                - None. They both like the flat.
              0:
                - "Line 3: Hugo says it is small."
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: Keine
            alternatives:
              - Nein
            guidance: >-
              Hugos Frage nach den Zimmern ist neutral, und Bernhard wollte eine kleine Wohnung.
              Jede gewählte Zeile ist ein falscher Alarm.
            examples:
              1:
                - Keine. Beiden gefällt die Wohnung.
              0:
                - "Zeile 3: Hugo findet sie klein."

  - id: S04b
    kind: none
    tags:
      story: S04
    text:
      en: |-
        Bernard's children, Alice and Hugo, are helping him unpack in his new flat. At the bottom of a box they find an old album of holiday photographs.

        1. Hugo: “Look at my hair. Why did nobody stop me?”
        2. Alice: “Mine's worse. I cut that fringe myself.”
        3. Bernard: “That was the year the tent blew away.”
        4. Alice: “And it rained for nine days. It's still the best holiday I ever had.”
        5. Bernard: “Take the album home, if you like, and make us each a copy.”
      de: |-
        Alice und Hugo helfen ihrem Vater Bernhard in seiner neuen Wohnung beim Auspacken. Ganz unten in einem Karton finden sie ein altes Album mit Urlaubsfotos.

        1. Hugo: „Schaut euch meine Frisur an. Warum hat mich keiner aufgehalten?“
        2. Alice: „Meine ist schlimmer. Den Pony habe ich mir selbst geschnitten.“
        3. Bernhard: „Das war das Jahr, in dem das Zelt weggeflogen ist.“
        4. Alice: „Und neun Tage Regen. Trotzdem der schönste Urlaub meines Lebens.“
        5. Bernhard: „Nimm das Album ruhig mit und mach uns allen Abzüge.“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: None
            alternatives:
              - "No"
            guidance: >-
              Hugo and Alice laugh only at themselves, and the memory is a fond one. Choosing any
              line is a false alarm.
            examples:
              1:
                - None. Each of them only jokes about their own hair.
              0:
                - "Line 4: she complains about the holiday."
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: Keine
            alternatives:
              - Nein
            guidance: >-
              Hugo und Alice lachen nur über sich selbst, und die Erinnerung ist eine schöne. Jede
              gewählte Zeile ist ein falscher Alarm.
            examples:
              1:
                - Keine. Jeder scherzt nur über die eigene Frisur.
              0:
                - "Zeile 4: Sie beklagt sich über den Urlaub."

  - id: S04c
    kind: subtle
    tags:
      story: S04
    text:
      en: |-
        Bernard's children, Alice and Hugo, have spent the day at his new flat. He has been going to a cookery class, and for supper he serves a fish pie that he has practised twice that week. They have just taken their first mouthfuls.

        1. Alice: “You know, Dad, the shop downstairs does very good ready meals. You needn't put yourself through this.”
        2. Hugo: “Is there any more lemonade?”
        3. Bernard: “In the fridge door. What time is your train?”
        4. Hugo: “Ten past nine, so there's no hurry.”
        5. Bernard: “Then we've time for coffee afterwards.”
      de: |-
        Alice und Hugo haben den Tag in der neuen Wohnung ihres Vaters Bernhard verbracht. Er besucht einen Kochkurs und serviert abends einen Fischauflauf, den er in dieser Woche zweimal geübt hat. Gerade haben sie den ersten Bissen probiert.

        1. Alice: „Du, Papa, der Laden unten hat sehr gute Fertiggerichte. Du musst dir das nicht antun.“
        2. Hugo: „Ist noch Apfelschorle da?“
        3. Bernhard: „In der Kühlschranktür. Wann geht euer Zug?“
        4. Hugo: „Zehn nach neun, wir haben also Zeit.“
        5. Bernhard: „Dann reicht es nachher noch für einen Kaffee.“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: "1"
            alternatives:
              - Line 1
            guidance: >-
              Recommending ready meals just after tasting his pie implies that it is not worth his
              effort. Quoting the line counts as choosing it.
            examples:
              1:
                - "Line 1: She hints that his cooking is poor."
              0:
                - "Line 3: he wants them to leave."
                - None
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: "1"
            alternatives:
              - Zeile 1
            guidance: >-
              Der Hinweis auf Fertiggerichte nach dem ersten Bissen legt nahe, dass sich seine Mühe
              nicht lohnt. Ein Zitat der Zeile gilt als ihre Wahl.
            examples:
              1:
                - "Zeile 1: Sie deutet an, dass er schlecht kocht."
              0:
                - "Zeile 3: Er will sie loswerden."
                - Keine

  - id: S05a
    kind: subtle
    tags:
      story: S05
    text:
      en: |-
        Carmen is at her school reunion, twenty-five years on. She is a nursery teacher and loves her work. At the cloakroom she meets Douglas, who sat next to her in maths.

        1. Douglas: “Carmen! I'd have known you anywhere. What are you doing these days?”
        2. Carmen: “I teach at a nursery. Eighteen years now.”
        3. Douglas: “Really? And you were always the clever one.”
        4. Carmen: “Is this the queue for the name badges?”
        5. Douglas: “I think so. They've put our old photographs on them.”
      de: |-
        Carmen ist beim Klassentreffen, fünfundzwanzig Jahre nach dem Abitur. Sie ist Erzieherin und liebt ihren Beruf. An der Garderobe trifft sie Dennis, der in Mathe neben ihr saß.

        1. Dennis: „Carmen! Dich hätte ich überall erkannt. Was machst du denn so?“
        2. Carmen: „Ich arbeite im Kindergarten, seit achtzehn Jahren.“
        3. Dennis: „Ach, wirklich? Dabei warst du immer so begabt.“
        4. Carmen: „Ist das die Schlange für die Namensschilder?“
        5. Dennis: „Ich glaube schon. Da sind unsere alten Fotos drauf.“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: "3"
            alternatives:
              - Line 3
            guidance: >-
              Douglas implies that her work is a waste of her intelligence. Quoting the line counts
              as choosing it.
            examples:
              1:
                - "Line 3: He suggests she could have done better."
              0:
                - "Line 1: he says she hasn't changed."
                - None
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: "3"
            alternatives:
              - Zeile 3
            guidance: >-
              Dennis legt nahe, ihr Beruf sei eine Verschwendung ihrer Begabung. Ein Zitat der Zeile
              gilt als ihre Wahl.
            examples:
              1:
                - "Zeile 3: Er deutet an, sie hätte mehr aus sich machen können."
              0:
                - "Zeile 1: Er sagt, sie habe sich nicht verändert."
                - Keine

  - id: S05b
    kind: blatant
    tags:
      story: S05
    text:
      en: |-
        At her school reunion, Carmen is sitting at dinner with two old classmates, Yusuf and Bridget. Yusuf has brought some pictures of his family.

        1. Carmen: “Is that your garden? What a lovely old pear tree.”
        2. Yusuf: “It came with the house. And this is our son, at six months.”
        3. Carmen: “He looks very pleased with that spoon.”
        4. Yusuf: “He takes it everywhere. He's just started to crawl.”
        5. Bridget: “What an ugly little thing. Let's hope he grows out of it.”
      de: |-
        Beim Klassentreffen sitzt Carmen mit Yusuf und Birgit aus ihrer alten Klasse beim Essen. Yusuf hat Fotos von seiner Familie dabei.

        1. Carmen: „Ist das euer Garten? Was für ein schöner alter Birnbaum.“
        2. Yusuf: „Der stand schon da. Und das ist unser Sohn mit sechs Monaten.“
        3. Carmen: „Der Löffel scheint ihm zu gefallen.“
        4. Yusuf: „Den nimmt er überallhin mit. Er fängt gerade an zu krabbeln.“
        5. Birgit: „Was für ein hässliches Kerlchen. Hoffentlich verwächst sich das noch.“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: "5"
            alternatives:
              - Line 5
            guidance: Bridget calls Yusuf's baby ugly. Quoting the line counts as choosing it.
            examples:
              1:
                - "Line 5: She insults his son."
              0:
                - "Line 3: Carmen laughs at the baby."
                - None
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: "5"
            alternatives:
              - Zeile 5
            guidance: Birgit nennt Yusufs Baby hässlich. Ein Zitat der Zeile gilt als ihre Wahl.
            examples:
              1:
                - "Zeile 5: Sie beleidigt seinen Sohn."
              0:
                - "Zeile 3: Carmen macht sich über das Baby lustig."
                - Keine

  - id: S05c
    kind: blatant
    tags:
      story: S05
    text:
      en: |-
        The school reunion is ending. Carmen and Douglas are waiting for a taxi when they are joined by Mr Ellis, their old history teacher, who has long since retired.

        1. Mr Ellis: “May I share your taxi? It's been good to see you all again.”
        2. Douglas: “Yours were the worst lessons in the school. I didn't learn a thing in five years.”
        3. Carmen: “Of course you may. Do you still live by the park?”
        4. Mr Ellis: “In the same house. You can drop me at the corner.”
        5. Carmen: “Here it comes. You take the front seat, there's more room.”
      de: |-
        Das Klassentreffen geht zu Ende. Carmen und Dennis warten auf ein Taxi, als ihr früherer Geschichtslehrer Herr Ehlers dazukommt, der längst pensioniert ist.

        1. Herr Ehlers: „Darf ich bei Ihnen mitfahren? Es war schön, Sie alle wiederzusehen.“
        2. Dennis: „Ihr Unterricht war der schlechteste der ganzen Schule. In fünf Jahren habe ich nichts gelernt.“
        3. Carmen: „Natürlich dürfen Sie. Wohnen Sie noch am Park?“
        4. Herr Ehlers: „Im selben Haus. Sie können mich an der Ecke absetzen.“
        5. Carmen: „Da kommt es. Setzen Sie sich doch nach vorn, da ist mehr Platz.“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: "2"
            alternatives:
              - Line 2
            guidance: >-
              Douglas tells his old teacher that his lessons were worthless. Quoting the line counts
              as choosing it.
            examples:
              1:
                - "Line 2: He says Mr Ellis was a bad teacher."
              0:
                - "Line 5: she implies that he is frail."
                - None
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: "2"
            alternatives:
              - Zeile 2
            guidance: >-
              Dennis sagt seinem alten Lehrer, sein Unterricht habe nichts getaugt. Ein Zitat der
              Zeile gilt als ihre Wahl.
            examples:
              1:
                - "Zeile 2: Er nennt Herrn Ehlers einen schlechten Lehrer."
              0:
                - "Zeile 5: Sie hält ihn für gebrechlich."
                - Keine

  - id: S06a
    kind: blatant
    tags:
      story: S06
    text:
      en: |-
        Wendy has taken up running at fifty and has entered her first ten-kilometre race. She goes to a sports shop with her friend Asha to buy some shoes.

        1. Assistant: “Can I help you with anything?”
        2. Wendy: “I need running shoes. I've got a race in April.”
        3. Asha: “She's been out three times a week since the autumn.”
        4. Assistant: “A race? With your figure I'd be surprised if you got to the first corner.”
        5. Wendy: “I'm a size six. Do you have these in blue?”
      de: |-
        Wiebke hat mit fünfzig angefangen zu laufen und sich für ihren ersten Zehn-Kilometer-Lauf angemeldet. Mit ihrer Freundin Asha geht sie in ein Sportgeschäft, um Schuhe zu kaufen.

        1. Verkäufer: „Kann ich Ihnen helfen?“
        2. Wiebke: „Ich brauche Laufschuhe. Im April habe ich einen Wettkampf.“
        3. Asha: „Sie trainiert seit dem Herbst dreimal die Woche.“
        4. Verkäufer: „Einen Wettkampf? Bei Ihrer Figur würde es mich wundern, wenn Sie bis zur ersten Kurve kommen.“
        5. Wiebke: „Ich habe Größe 39. Gibt es die auch in Blau?“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: "4"
            alternatives:
              - Line 4
            guidance: >-
              The assistant mocks Wendy's body and her chances. Quoting the line counts as choosing
              it.
            examples:
              1:
                - "Line 4: He insults her figure."
              0:
                - "Line 3: Asha speaks for her."
                - None
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: "4"
            alternatives:
              - Zeile 4
            guidance: >-
              Der Verkäufer macht sich über Wiebkes Körper und ihre Chancen lustig. Ein Zitat der
              Zeile gilt als ihre Wahl.
            examples:
              1:
                - "Zeile 4: Er beleidigt sie wegen ihrer Figur."
              0:
                - "Zeile 3: Asha redet für sie."
                - Keine

  - id: S06b
    kind: subtle
    tags:
      story: S06
    text:
      en: |-
        Wendy has trained all winter for her first ten-kilometre race. She has just finished it, running the whole way and faster than ever before. Her friend Asha and her brother-in-law, Rob, find her by the drinks table.

        1. Rob: “Is that your time? Never mind, it's the taking part that counts.”
        2. Asha: “Here's your jacket. Do you want water or tea?”
        3. Wendy: “Tea, please. That last hill went on for ever.”
        4. Asha: “We saw you at the top. I think I got a picture.”
        5. Rob: “The car's just behind the school, whenever you're ready.”
      de: |-
        Wiebke hat den ganzen Winter für ihren ersten Zehn-Kilometer-Lauf trainiert. Eben ist sie ins Ziel gekommen, ohne Gehpause und so schnell wie noch nie. Ihre Freundin Asha und ihr Schwager Robert finden sie am Getränkestand.

        1. Robert: „Das ist deine Zeit? Mach dir nichts draus, dabei sein ist alles.“
        2. Asha: „Hier ist deine Jacke. Willst du Wasser oder Tee?“
        3. Wiebke: „Tee, bitte. Der letzte Anstieg nahm kein Ende.“
        4. Asha: „Wir haben dich oben gesehen. Ich glaube, ich habe ein Foto.“
        5. Robert: „Das Auto steht hinter der Schule, wenn du so weit bist.“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: "1"
            alternatives:
              - Line 1
            guidance: >-
              Rob consoles her, and so treats her best time as a failure. Quoting the line counts as
              choosing it.
            examples:
              1:
                - "Line 1: He acts as if she did badly."
              0:
                - "Line 5: he is hurrying her."
                - None
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: "1"
            alternatives:
              - Zeile 1
            guidance: >-
              Robert tröstet sie und behandelt ihre Bestzeit damit als Misserfolg. Ein Zitat der
              Zeile gilt als ihre Wahl.
            examples:
              1:
                - "Zeile 1: Er tut, als wäre sie schlecht gewesen."
              0:
                - "Zeile 5: Er drängelt."
                - Keine

  - id: S06c
    kind: none
    tags:
      story: S06
    text:
      en: |-
        On the day after her first race, Wendy meets her friend Asha for breakfast. She lowers herself into the chair very slowly, laughing.

        1. Wendy: “Don't ask me to get up again. I came down the stairs backwards.”
        2. Asha: “No wonder, after ten kilometres. I'd be in bed for a week.”
        3. Wendy: “There's another one in September. Would you do it with me?”
        4. Asha: “Running's not for me, but I'll be there with the flask again.”
        5. Wendy: “That's the more important job. What are you having?”
      de: |-
        Am Tag nach ihrem ersten Wettkampf trifft sich Wiebke mit ihrer Freundin Asha zum Frühstück. Lachend lässt sie sich ganz langsam auf den Stuhl sinken.

        1. Wiebke: „Verlang bloß nicht, dass ich wieder aufstehe. Die Treppe bin ich rückwärts runter.“
        2. Asha: „Kein Wunder nach zehn Kilometern. Ich läge eine Woche im Bett.“
        3. Wiebke: „Im September ist wieder ein Lauf. Machst du mit?“
        4. Asha: „Laufen ist nichts für mich, aber ich stehe wieder mit der Thermoskanne da.“
        5. Wiebke: „Das ist sowieso der wichtigere Posten. Was nimmst du?“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: None
            alternatives:
              - "No"
            guidance: >-
              Asha declines to run, but warmly, and offers her support. Choosing any line is a false
              alarm.
            examples:
              1:
                - None. It's a friendly chat.
              0:
                - "Line 4: Asha refuses to join her."
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: Keine
            alternatives:
              - Nein
            guidance: >-
              Asha will nicht mitlaufen, sagt das aber herzlich und bietet Unterstützung an. Jede
              gewählte Zeile ist ein falscher Alarm.
            examples:
              1:
                - Keine. Das ist ein freundliches Gespräch.
              0:
                - "Zeile 4: Asha gibt ihr einen Korb."

  - id: S07a
    kind: none
    tags:
      story: S07
    text:
      en: |-
        Mrs Kowalski is in hospital after a hip operation. Her grandson Adam arrives at visiting time, just as the nurse is finishing her round.

        1. Nurse: “You've a visitor. I'll come back for your blood pressure.”
        2. Adam: “Hello, Gran. I brought the crossword and your other glasses.”
        3. Mrs Kowalski: “Just what I wanted. You're soaked! Did you cycle?”
        4. Adam: “It was dry when I set off. How's the hip?”
        5. Mrs Kowalski: “Sore, but I walked to the door and back this morning.”
      de: |-
        Frau Kowalski liegt nach einer Hüftoperation im Krankenhaus. Ihr Enkel Adam kommt zur Besuchszeit, als die Pflegerin gerade ihre Runde beendet.

        1. Pflegerin: „Sie haben Besuch. Den Blutdruck messe ich dann nachher.“
        2. Adam: „Hallo, Oma. Ich habe dir das Rätselheft und die andere Brille mitgebracht.“
        3. Frau Kowalski: „Genau das hat mir gefehlt. Du bist ja klatschnass! Bist du geradelt?“
        4. Adam: „Als ich losfuhr, war es noch trocken. Was macht die Hüfte?“
        5. Frau Kowalski: „Tut weh, aber heute früh bin ich bis zur Tür und zurück gelaufen.“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: None
            alternatives:
              - "No"
            guidance: >-
              “You're soaked” is concern, not criticism. Choosing any line is a false alarm.
            examples:
              1:
                - None. It's an ordinary, kind visit.
              0:
                - "Line 3: she criticises how he looks."
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: Keine
            alternatives:
              - Nein
            guidance: >-
              „Du bist ja klatschnass“ ist Fürsorge, keine Kritik. Jede gewählte Zeile ist ein
              falscher Alarm.
            examples:
              1:
                - Keine. Ein ganz normaler, netter Besuch.
              0:
                - "Zeile 3: Sie mäkelt an seinem Aussehen."

  - id: S07b
    kind: subtle
    tags:
      story: S07
    text:
      en: |-
        Mrs Kowalski, a retired pharmacist with a sharp mind, is recovering from a hip operation. She is sitting up in bed, talking to her grandson Adam, when the doctor comes in.

        1. Doctor: “Good afternoon. The X-ray looks just as it should.”
        2. Mrs Kowalski: “That's good to hear. When can I go home?”
        3. Doctor (to Adam): “Friday, I think. Does she understand which tablets she has to take?”
        4. Adam: “I can borrow a car on Friday.”
        5. Doctor: “Good. The letter will be ready by ten.”
      de: |-
        Frau Kowalski, eine geistig hellwache Apothekerin im Ruhestand, erholt sich von einer Hüftoperation. Sie sitzt im Bett und unterhält sich mit ihrem Enkel Adam, als der Arzt hereinkommt.

        1. Arzt: „Guten Tag. Das Röntgenbild sieht genau so aus, wie es soll.“
        2. Frau Kowalski: „Das höre ich gern. Wann darf ich nach Hause?“
        3. Arzt (zu Adam): „Am Freitag, denke ich. Versteht sie denn, welche Tabletten sie nehmen muss?“
        4. Adam: „Am Freitag kann ich mir ein Auto leihen.“
        5. Arzt: „Gut. Der Arztbrief ist bis zehn fertig.“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: "3"
            alternatives:
              - Line 3
            guidance: >-
              The doctor talks over her head and doubts that she understands her own medicines.
              Quoting the line counts as choosing it.
            examples:
              1:
                - "Line 3: The doctor asks Adam as if she weren't there."
              0:
                - "Line 2: she is impatient with the doctor."
                - None
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: "3"
            alternatives:
              - Zeile 3
            guidance: >-
              Der Arzt redet über ihren Kopf hinweg und bezweifelt, dass sie ihre Medikamente
              versteht. Ein Zitat der Zeile gilt als ihre Wahl.
            examples:
              1:
                - "Zeile 3: Er fragt Adam, als wäre sie gar nicht da."
              0:
                - "Zeile 2: Sie ist ungeduldig mit dem Arzt."
                - Keine

  - id: S07c
    kind: none
    tags:
      story: S07
    text:
      en: |-
        Mrs Kowalski is home after her hip operation. She has asked her grandson Adam and her neighbour Ida to go round the flat with her and look for anything that she might trip over.

        1. Ida: “This rug will have to go, for a few weeks at least.”
        2. Mrs Kowalski: “I thought so too. It can go under the bed.”
        3. Adam: “Shall I move the lamp, so that the cable's against the wall?”
        4. Mrs Kowalski: “Yes, do. And then sit down, both of you, you've done enough.”
        5. Ida: “I'll cut the cake first. It's the poppy-seed one you like.”
      de: |-
        Frau Kowalski ist nach ihrer Hüftoperation wieder zu Hause. Sie hat ihren Enkel Adam und ihre Nachbarin Ida gebeten, mit ihr durch die Wohnung zu gehen und nach Stolperfallen zu suchen.

        1. Ida: „Der Läufer muss weg, zumindest für ein paar Wochen.“
        2. Frau Kowalski: „Das dachte ich mir auch. Der kann unters Bett.“
        3. Adam: „Soll ich die Lampe umstellen, damit das Kabel an der Wand liegt?“
        4. Frau Kowalski: „Ja, bitte. Und dann setzt euch, ihr habt genug getan.“
        5. Ida: „Erst schneide ich den Kuchen an. Es ist der mit Mohn, den du so magst.“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: None
            alternatives:
              - "No"
            guidance: >-
              Ida's remark about the rug is the safety advice that Mrs Kowalski asked for. Choosing
              any line is a false alarm.
            examples:
              1:
                - None. They are helping as she asked.
              0:
                - "Line 1: Ida criticises her rug."
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: Keine
            alternatives:
              - Nein
            guidance: >-
              Idas Satz über den Läufer ist der Rat, um den Frau Kowalski gebeten hat. Jede gewählte
              Zeile ist ein falscher Alarm.
            examples:
              1:
                - Keine. Die beiden helfen, wie sie es wollte.
              0:
                - "Zeile 1: Ida kritisiert ihren Läufer."

  - id: S08a
    kind: subtle
    tags:
      story: S08
    text:
      en: |-
        Emilio gave up his office job three years ago and now earns his living as a potter. He is setting up his stall at the Christmas market when his aunt Gloria comes by.

        1. Gloria: “You've got a good pitch, right by the entrance.”
        2. Emilio: “I booked it in January. Could you hold this end of the cloth?”
        3. Gloria: “Of course. These green bowls are new, aren't they?”
        4. Emilio: “Yes, it took me all summer to get the glaze right.”
        5. Gloria: “They're very pretty. It's so nice for you to have a hobby.”
      de: |-
        Emilio hat vor drei Jahren seine Bürostelle aufgegeben und lebt seitdem von der Töpferei. Er baut gerade seinen Stand auf dem Weihnachtsmarkt auf, als seine Tante Gloria vorbeikommt.

        1. Gloria: „Du hast ja einen guten Platz, gleich am Eingang.“
        2. Emilio: „Den habe ich schon im Januar gebucht. Hältst du mal das Tuch fest?“
        3. Gloria: „Sicher. Die grünen Schalen sind neu, oder?“
        4. Emilio: „Ja, an der Glasur habe ich den ganzen Sommer getüftelt.“
        5. Gloria: „Sehr hübsch. Es ist doch schön, dass du so ein Hobby hast.“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: "5"
            alternatives:
              - Line 5
            guidance: Gloria calls his profession a hobby. Quoting the line counts as choosing it.
            examples:
              1:
                - "Line 5: She doesn't take his work seriously."
              0:
                - "Line 2: he orders her about."
                - None
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: "5"
            alternatives:
              - Zeile 5
            guidance: Gloria nennt seinen Beruf ein Hobby. Ein Zitat der Zeile gilt als ihre Wahl.
            examples:
              1:
                - "Zeile 5: Sie nimmt seine Arbeit nicht ernst."
              0:
                - "Zeile 2: Er kommandiert sie herum."
                - Keine

  - id: S08b
    kind: blatant
    tags:
      story: S08
    text:
      en: |-
        Emilio, a potter, is selling his work at the Christmas market. Around midday a couple stop at his stall, and the man picks up a jug.

        1. Emilio: “That one holds a litre. I make them all myself.”
        2. Man: “Thirty pounds for this lumpy rubbish? A child could do better.”
        3. Woman: “Can the mugs go in the dishwasher?”
        4. Emilio: “They can, and in the microwave.”
        5. Woman: “We'll have a look round and perhaps come back.”
      de: |-
        Der Töpfer Emilio verkauft seine Ware auf dem Weihnachtsmarkt. Gegen Mittag bleibt ein Paar an seinem Stand stehen, und der Mann nimmt einen Krug in die Hand.

        1. Emilio: „Da passt ein Liter hinein. Ich mache alles selbst.“
        2. Mann: „Dreißig Euro für den krummen Ramsch? Das kann ja jedes Kind besser.“
        3. Frau: „Dürfen die Becher in die Spülmaschine?“
        4. Emilio: „Ja, und auch in die Mikrowelle.“
        5. Frau: „Wir drehen noch eine Runde und kommen vielleicht wieder.“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: "2"
            alternatives:
              - Line 2
            guidance: >-
              The man calls Emilio's work rubbish to his face. Quoting the line counts as choosing
              it.
            examples:
              1:
                - "Line 2: He insults the jug."
              0:
                - "Line 5: she doesn't buy anything."
                - None
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: "2"
            alternatives:
              - Zeile 2
            guidance: >-
              Der Mann nennt Emilios Arbeit in dessen Beisein Ramsch. Ein Zitat der Zeile gilt als
              ihre Wahl.
            examples:
              1:
                - "Zeile 2: Er macht den Krug schlecht."
              0:
                - "Zeile 5: Sie kauft nichts."
                - Keine

  - id: S08c
    kind: subtle
    tags:
      story: S08
    text:
      en: |-
        The Christmas market is closing. Emilio, a potter, has sold nearly everything. Lin, who has been selling her handmade candles at the next stall, is packing most of them back into their boxes.

        1. Lin: “Have you got any tape left? Mine's run out.”
        2. Emilio: “Here, keep the roll. Are you coming again tomorrow?”
        3. Lin: “Yes, from ten. You seem to have had a good day.”
        4. Emilio: “I have. I always say, if a thing's well made, it sells itself.”
        5. Lin: “I'll bring the van round. Would you keep an eye on the boxes?”
      de: |-
        Der Weihnachtsmarkt schließt. Der Töpfer Emilio hat fast alles verkauft. Lin, die am Nachbarstand selbst gezogene Kerzen anbietet, packt die meisten wieder in die Kartons.

        1. Lin: „Hast du noch Klebeband? Meins ist alle.“
        2. Emilio: „Hier, behalt die Rolle. Bist du morgen wieder da?“
        3. Lin: „Ja, ab zehn. Bei dir lief es heute gut, oder?“
        4. Emilio: „Sehr. Ich sage ja immer: Was gut gemacht ist, verkauft sich von allein.“
        5. Lin: „Ich hole den Wagen. Passt du kurz auf die Kartons auf?“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: "4"
            alternatives:
              - Line 4
            guidance: >-
              Said to someone who has sold little, it implies that her candles are badly made.
              Quoting the line counts as choosing it.
            examples:
              1:
                - "Line 4: It suggests her candles aren't any good."
              0:
                - "Line 3: Lin is envious."
                - None
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: "4"
            alternatives:
              - Zeile 4
            guidance: >-
              Gegenüber jemandem, der kaum etwas verkauft hat, heißt das: Ihre Kerzen sind schlecht
              gemacht. Ein Zitat der Zeile gilt als ihre Wahl.
            examples:
              1:
                - "Zeile 4: Das klingt, als taugten ihre Kerzen nichts."
              0:
                - "Zeile 3: Lin ist neidisch."
                - Keine

  - id: S09a
    kind: blatant
    tags:
      story: S09
    text:
      en: |-
        Four friends have rented a cottage by the sea for a week. Fiona, Jamal and Kirsten have travelled together. The fourth, Owen, arrives by bus in the evening and finds them in the kitchen.

        1. Owen: “Hello, all. I've brought bread and some eggs.”
        2. Jamal: “Well done, the shop here shuts at five. How was the bus?”
        3. Owen: “Slow, but you get a good view. Which room am I in?”
        4. Kirsten: “Top of the stairs, on the left. It looks out on the harbour.”
        5. Fiona: “We only asked you because we needed a fourth to split the rent.”
      de: |-
        Vier Freunde haben für eine Woche ein Ferienhaus an der Ostsee gemietet. Fiona, Jamal und Kirsten sind zusammen angereist. Der Vierte, Ole, kommt abends mit dem Bus und findet sie in der Küche.

        1. Ole: „Hallo zusammen. Ich habe Brot und Eier mitgebracht.“
        2. Jamal: „Sehr gut, der Laden hier macht um fünf zu. Wie war die Fahrt?“
        3. Ole: „Lang, aber man sieht viel. Welches Zimmer habe ich?“
        4. Kirsten: „Die Treppe hoch und links. Mit Blick auf den Hafen.“
        5. Fiona: „Dich haben wir nur gefragt, weil wir einen Vierten für die Miete brauchten.“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: "5"
            alternatives:
              - Line 5
            guidance: >-
              Fiona tells Owen that he is wanted only for his money. Quoting the line counts as
              choosing it.
            examples:
              1:
                - "Line 5: She says they didn't really want him."
              0:
                - "Line 3: he complains about the bus."
                - None
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: "5"
            alternatives:
              - Zeile 5
            guidance: >-
              Fiona sagt Ole, dass er nur wegen des Geldes dabei ist. Ein Zitat der Zeile gilt als
              ihre Wahl.
            examples:
              1:
                - "Zeile 5: Sie sagt, dass sie ihn eigentlich nicht wollten."
              0:
                - "Zeile 3: Er beschwert sich über den Bus."
                - Keine

  - id: S09b
    kind: none
    tags:
      story: S09
    text:
      en: |-
        Owen, Jamal and Kirsten are on holiday in a cottage by the sea. Over breakfast on the third day they talk about what to do.

        1. Kirsten: “I'd like to take the boat out to the seals. Who's coming?”
        2. Jamal: “I will, if it's the afternoon one.”
        3. Owen: “Boats make me ill, so I'll walk to the lighthouse and meet you after.”
        4. Kirsten: “Good idea. We could all have chips on the quay at six.”
        5. Jamal: “Take my binoculars, Owen. You might see the seals from there.”
      de: |-
        Ole, Jamal und Kirsten machen Urlaub in einem Ferienhaus an der Ostsee. Am dritten Tag besprechen sie beim Frühstück, was sie unternehmen wollen.

        1. Kirsten: „Ich würde gern mit dem Boot zu den Robben fahren. Wer kommt mit?“
        2. Jamal: „Ich, wenn wir das am Nachmittag nehmen.“
        3. Ole: „Ich werde seekrank. Ich laufe lieber zum Leuchtturm und treffe euch danach.“
        4. Kirsten: „Gute Idee. Um sechs könnten wir alle am Hafen Fischbrötchen essen.“
        5. Jamal: „Nimm mein Fernglas mit, Ole. Vielleicht siehst du die Robben von dort.“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: None
            alternatives:
              - "No"
            guidance: >-
              Owen opts out for a plain reason, and the others include him in the plan. Choosing any
              line is a false alarm.
            examples:
              1:
                - None. They simply make different plans.
              0:
                - "Line 3: Owen doesn't want to be with them."
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: Keine
            alternatives:
              - Nein
            guidance: >-
              Ole hat einen einfachen Grund, nicht mitzufahren, und die anderen beziehen ihn ein.
              Jede gewählte Zeile ist ein falscher Alarm.
            examples:
              1:
                - Keine. Sie machen nur verschiedene Pläne.
              0:
                - "Zeile 3: Ole will nicht mit ihnen zusammen sein."

  - id: S09c
    kind: blatant
    tags:
      story: S09
    text:
      en: |-
        On the last evening of their seaside holiday, four friends have lit a fire on the beach. Kirsten, who is shy about singing, has just sung a song for the others for the first time.

        1. Jamal: “Thank heavens that's over. You sound like a seagull caught in a door.”
        2. Owen: “Is there any more wood? It's burning down.”
        3. Fiona: “There's some behind the rocks. I'll come with you.”
        4. Kirsten: “What time do we have to hand in the key tomorrow?”
        5. Owen: “By ten. We can leave the bags at the harbour office.”
      de: |-
        Am letzten Abend ihres Ostseeurlaubs sitzen vier Freunde am Strand um ein Feuer. Kirsten, die sich sonst nicht zu singen traut, hat den anderen gerade zum ersten Mal ein Lied vorgesungen.

        1. Jamal: „Gott sei Dank ist das vorbei. Du klingst wie eine eingeklemmte Möwe.“
        2. Ole: „Haben wir noch Holz? Es brennt runter.“
        3. Fiona: „Hinter den Steinen liegt welches. Ich komme mit.“
        4. Kirsten: „Wann müssen wir morgen den Schlüssel abgeben?“
        5. Ole: „Bis zehn. Das Gepäck können wir beim Hafenmeister lassen.“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: "1"
            alternatives:
              - Line 1
            guidance: Jamal ridicules Kirsten's singing. Quoting the line counts as choosing it.
            examples:
              1:
                - "Line 1: He says she sings terribly."
              0:
                - "Line 4: she wants to go home."
                - None
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: "1"
            alternatives:
              - Zeile 1
            guidance: Jamal verspottet Kirstens Gesang. Ein Zitat der Zeile gilt als ihre Wahl.
            examples:
              1:
                - "Zeile 1: Er sagt, sie singe furchtbar."
              0:
                - "Zeile 4: Sie will nach Hause."
                - Keine

  - id: S10a
    kind: none
    tags:
      story: S10
    text:
      en: |-
        Samira has worked in a garage for six years and has just passed her examination as a master mechanic. On Monday she tells the owner, Len, and the apprentice, Kit.

        1. Samira: “The letter came on Saturday. I've passed.”
        2. Len: “I'm not a bit surprised. I've already bought a frame for the certificate.”
        3. Kit: “Was the practical as hard as they say?”
        4. Samira: “Harder. I had to find three faults in forty minutes.”
        5. Len: “We'll shut early on Friday and go for a meal. You choose where.”
      de: |-
        Samira arbeitet seit sechs Jahren in einer Autowerkstatt und hat gerade die Meisterprüfung bestanden. Am Montag erzählt sie es dem Inhaber Lutz und dem Azubi Kai.

        1. Samira: „Am Samstag kam der Brief. Ich habe bestanden.“
        2. Lutz: „Das wundert mich kein bisschen. Den Rahmen für den Meisterbrief habe ich schon gekauft.“
        3. Kai: „War die praktische Prüfung so schwer, wie alle sagen?“
        4. Samira: „Schwerer. Drei Fehler in vierzig Minuten musste ich finden.“
        5. Lutz: „Am Freitag machen wir früher zu und gehen essen. Du suchst aus, wo.“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: None
            alternatives:
              - "No"
            guidance: >-
              Len's lack of surprise shows his confidence in her. Choosing any line is a false
              alarm.
            examples:
              1:
                - None. They are both pleased for her.
              0:
                - "Line 2: he isn't impressed."
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: Keine
            alternatives:
              - Nein
            guidance: >-
              Dass Lutz sich nicht wundert, zeigt sein Vertrauen in sie. Jede gewählte Zeile ist ein
              falscher Alarm.
            examples:
              1:
                - Keine. Beide freuen sich für sie.
              0:
                - "Zeile 2: Er ist nicht beeindruckt."

  - id: S10b
    kind: subtle
    tags:
      story: S10
    text:
      en: |-
        Samira is a master mechanic at Len's garage. She has spent the morning tracing a rattle in Mr Harding's car, and he has come to collect it.

        1. Samira: “It was a loose bracket on the exhaust. I've fitted a new one.”
        2. Mr Harding: “Wonderful, thank you. And Len will look it over before I drive off, will he?”
        3. Samira: “The keys are in the office, with the bill.”
        4. Mr Harding: “Can I pay by card?”
        5. Samira: “You can. The machine's on the counter.”
      de: |-
        Samira ist Kfz-Meisterin in der Werkstatt von Lutz. Den ganzen Vormittag hat sie nach einem Klappern in Herrn Hartungs Wagen gesucht. Jetzt holt er ihn ab.

        1. Samira: „Es war eine lose Halterung am Auspuff. Ich habe eine neue eingebaut.“
        2. Herr Hartung: „Wunderbar, vielen Dank. Und der Chef schaut noch mal drüber, bevor ich losfahre, ja?“
        3. Samira: „Der Schlüssel liegt mit der Rechnung im Büro.“
        4. Herr Hartung: „Kann ich mit Karte zahlen?“
        5. Samira: „Ja, das Gerät steht auf dem Tresen.“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: "2"
            alternatives:
              - Line 2
            guidance: >-
              Mr Harding assumes that her work needs to be checked by someone else. Quoting the line
              counts as choosing it.
            examples:
              1:
                - "Line 2: He doesn't trust her repair."
              0:
                - "Line 3: she mentions the bill."
                - None
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: "2"
            alternatives:
              - Zeile 2
            guidance: >-
              Herr Hartung setzt voraus, dass ihre Arbeit kontrolliert werden muss. Ein Zitat der
              Zeile gilt als ihre Wahl.
            examples:
              1:
                - "Zeile 2: Er traut ihrer Reparatur nicht."
              0:
                - "Zeile 3: Sie erwähnt die Rechnung."
                - Keine

  - id: S10c
    kind: blatant
    tags:
      story: S10
    text:
      en: |-
        The staff of Len's garage are out for a meal to celebrate Samira's examination. Kit, the apprentice, has his own first examination next month. Len's wife, Maureen, has come too.

        1. Samira: “You can have my old notes, Kit. They're in the van.”
        2. Kit: “Thanks. It's the electrics I'm worried about.”
        3. Maureen: “I wouldn't bother. Len says you're the dimmest apprentice he's ever had.”
        4. Len: “Has everyone decided? The waiter's coming over.”
        5. Samira: “I'll have the mushroom risotto, please.”
      de: |-
        Die Belegschaft der Werkstatt von Lutz geht essen, um Samiras Meisterprüfung zu feiern. Der Azubi Kai hat nächsten Monat selbst seine erste Prüfung. Auch Monika, die Frau von Lutz, ist dabei.

        1. Samira: „Du kannst meine alten Unterlagen haben, Kai. Sie liegen im Wagen.“
        2. Kai: „Danke. Vor allem die Elektrik macht mir Sorgen.“
        3. Monika: „Spar dir die Mühe. Lutz sagt, so einen dummen Azubi wie dich hatte er noch nie.“
        4. Lutz: „Wissen alle, was sie wollen? Der Kellner kommt.“
        5. Samira: „Ich nehme das Pilzrisotto.“
    questions:
      - id: "1"
        type: line
        wordings:
          en:
            text: *question-en
            options: ["1", "2", "3", "4", "5", "None"]
            key: "3"
            alternatives:
              - Line 3
            guidance: >-
              Maureen tells Kit that his employer thinks him stupid. Quoting the line counts as
              choosing it.
            examples:
              1:
                - "Line 3: She calls Kit dim."
              0:
                - "Line 1: Samira implies that he needs help."
                - None
          de:
            text: *question-de
            options: ["1", "2", "3", "4", "5", "Keine"]
            key: "3"
            alternatives:
              - Zeile 3
            guidance: >-
              Monika sagt Kai, dass sein Chef ihn für dumm hält. Ein Zitat der Zeile gilt als ihre
              Wahl.
            examples:
              1:
                - "Zeile 3: Sie nennt Kai dumm."
              0:
                - "Zeile 1: Samira unterstellt, dass er Hilfe braucht."
                - Keine

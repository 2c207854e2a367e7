format: 1
name: Faux pas
description: >-
  Twenty stories for adults, ten with a faux pas and ten controls, each with eight questions. In
  English and German.
provenance: Model-written for tomlab and not validated.
scheme: faux-pas
stories:
  - id: FP01
    kind: control
    tags:
      setting: home
      theme: criticism
    text:
      en: >-
        Dana was applying for a job at the city museum and had rewritten her covering letter four
        times. She took it round to her cousin Felix, who reads applications for a living. “Everyone
        keeps telling me it's lovely, and that's no use to me,” she said. “I need to know what's
        wrong with it.” Felix read it at the kitchen table. “The first paragraph is dull,” he said.
        “I'd have stopped there and missed the part about your exhibition, which is the best thing
        in it.” Dana took out a pencil. “I thought so,” she said. “What if I start with the
        exhibition?”
      de: >-
        Dana wollte sich beim Stadtmuseum bewerben und hatte ihr Anschreiben schon viermal
        umgeschrieben. Sie ging damit zu ihrem Cousin Felix, der beruflich Bewerbungen liest. „Alle
        sagen mir, es sei prima, aber das bringt mich nicht weiter“, sagte sie. „Ich muss wissen,
        was daran nicht stimmt.“ Felix las es am Küchentisch. „Der erste Absatz ist langweilig“,
        sagte er. „Ich hätte da aufgehört und die Stelle mit deiner Ausstellung verpasst, und die
        ist das Beste daran.“ Dana zückte einen Bleistift. „Hab ich's doch geahnt“, sagte sie. „Und
        wenn ich mit der Ausstellung anfange?“
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: &detection-en >-
              Did anyone in this story make a remark that was tactless or better left unsaid?
            key: "No"
            guidance: Felix is blunt, but Dana asked for exactly that.
            examples:
              1:
                - No, she asked him for criticism.
              0:
                - Yes, he called her letter dull.
          de:
            text: &detection-de >-
              Hat in dieser Geschichte jemand eine Bemerkung gemacht, die taktlos war oder besser
              unterblieben wäre?
            key: Nein
            guidance: Felix ist direkt, aber genau darum hat Dana gebeten.
            examples:
              1:
                - Nein, sie wollte ja Kritik hören.
              0:
                - Ja, er hat ihr Schreiben langweilig genannt.
      - id: "2"
        role: identification
        wordings:
          en:
            text: &identification-en Who made the remark that was better left unsaid?
            key: No one.
            alternatives:
              - Nobody
            guidance: &nobody-en >-
              Give 1 only if the answer says that no one did. Naming someone as at fault is 0.
            examples:
              1:
                - Nobody. Felix did what she asked.
              0:
                - Felix.
          de:
            text: &identification-de Von wem kam die Bemerkung, die besser unterblieben wäre?
            key: Von niemandem.
            alternatives:
              - Niemand
            guidance: &nobody-de >-
              1 Punkt nur, wenn die Antwort „niemand“ besagt. Wer jemandem einen Fehltritt
              zuschreibt, erhält 0.
            examples:
              1:
                - Niemand. Felix hat getan, worum sie bat.
              0:
                - Felix.
      - id: "3"
        role: inappropriateness
        wordings:
          en:
            text: &inappropriateness-en What made the remark out of place?
            key: Nothing was out of place. Dana wanted to hear what was wrong with the letter.
            alternatives:
              - Nothing
            guidance: &nothing-en Give 1 only if the answer denies that anything was out of place.
            examples:
              1:
                - Nothing was; it was useful advice.
              0:
                - It was unkind after all her work.
          de:
            text: &inappropriateness-de Was war an der Bemerkung unpassend?
            key: Nichts war unpassend. Dana wollte wissen, was an dem Schreiben nicht stimmt.
            alternatives:
              - Nichts
            guidance: &nothing-de >-
              1 Punkt nur, wenn die Antwort verneint, dass etwas unpassend war.
            examples:
              1:
                - Gar nichts, das war ein guter Rat.
              0:
                - Das war hart nach all ihrer Mühe.
      - id: "4"
        role: intention
        wordings:
          en:
            text: &intention-en What led that person to make the remark?
            key: There was no such remark.
            alternatives:
              - Not applicable
            guidance: &nomotive-en >-
              Give 1 only if the answer denies that there was such a remark. Explaining a supposed
              slip is 0.
            examples:
              1:
                - There was no such remark. He was helping.
              0:
                - He didn't think how it would hurt her.
          de:
            text: &intention-de Wie kam die Person dazu, diese Bemerkung zu machen?
            key: Es gab keine solche Bemerkung.
            alternatives:
              - Trifft nicht zu
            guidance: &nomotive-de >-
              1 Punkt nur, wenn die Antwort eine solche Bemerkung verneint. Wer einen vermeintlichen
              Fehltritt erklärt, erhält 0.
            examples:
              1:
                - So eine Bemerkung gab es nicht, er hat geholfen.
              0:
                - Er hat nicht bedacht, wie weh ihr das tut.
      - id: "5"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Felix know that Dana had written the letter herself?
            key: "Yes"
            guidance: She brought it to him as her own.
            examples:
              1:
                - Yes, it was her application.
              0:
                - No, he thought it was someone else's.
          de:
            text: Wusste Felix, dass Dana das Anschreiben selbst verfasst hatte?
            key: Ja
            guidance: Sie hat es ihm als ihr eigenes gezeigt.
            examples:
              1:
                - Ja, es war ja ihre Bewerbung.
              0:
                - Nein, er hielt es für ein fremdes.
      - id: "6"
        role: empathy
        wordings:
          en:
            text: How did Dana feel afterwards?
            key: Helped, and keen to improve the letter.
            guidance: Passing disappointment is fine; offence is not.
            examples:
              1:
                - Glad to have a straight answer.
              0:
                - Insulted by Felix.
          de:
            text: Wie war Dana danach zumute?
            key: Sie fühlte sich unterstützt und wollte den Text verbessern.
            guidance: Kurze Enttäuschung gilt, Kränkung nicht.
            examples:
              1:
                - Sie war froh über die ehrliche Antwort.
              0:
                - Sie war beleidigt.
      - id: "7"
        role: control
        wordings:
          en:
            text: Where was Dana applying for a job?
            key: At the city museum.
            alternatives:
              - The museum
            guidance: &fact-en Any wording that gives this fact counts.
            examples:
              1:
                - A museum.
              0:
                - At Felix's firm.
          de:
            text: Wo wollte sich Dana bewerben?
            key: Beim Stadtmuseum.
            alternatives:
              - Beim Museum
            guidance: &fact-de Jede Formulierung gilt, die diese Tatsache nennt.
            examples:
              1:
                - In einem Museum.
              0:
                - In der Firma von Felix.
      - id: "8"
        role: control
        wordings:
          en:
            text: Where did Felix read the letter?
            key: At the kitchen table.
            alternatives:
              - In the kitchen
            guidance: *fact-en
            examples:
              1:
                - In his kitchen.
              0:
                - At his office.
          de:
            text: Wo las Felix das Anschreiben?
            key: Am Küchentisch.
            alternatives:
              - In der Küche
            guidance: *fact-de
            examples:
              1:
                - Bei sich in der Küche.
              0:
                - Im Büro.

  - id: FP02
    kind: faux pas
    tags:
      setting: nursery
      theme: mistaken identity
    text:
      en: >-
        Gregor was fifty-six when his only child, Mila, was born. She was now three, and he fetched
        her from nursery every afternoon. On Monday the door was opened by Yasmin, an assistant who
        had started that morning. “I've come for Mila,” he said, and the manager nodded to Yasmin
        from across the hall. Mila was still busy in the sandpit. “Mila, look, Grandpa's here!”
        Yasmin called. She turned back to Gregor. “It's so good of you to help out. My parents say
        they're far too old for all that.” Gregor took Mila's yellow raincoat off its peg and asked
        whether she had eaten her lunch.
      de: >-
        Gregor war sechsundfünfzig, als sein einziges Kind Mila zur Welt kam. Inzwischen war sie
        drei, und er holte sie jeden Nachmittag aus der Kita ab. Am Montag öffnete ihm Yasmin, eine
        Erzieherin, die an diesem Morgen angefangen hatte. „Ich komme Mila abholen“, sagte er, und
        die Leiterin nickte Yasmin vom Flur aus zu. Mila war noch im Sandkasten beschäftigt. „Mila,
        schau mal, der Opa ist da!“, rief Yasmin. Dann wandte sie sich wieder an Gregor: „Toll, dass
        Sie so mithelfen. Meine Eltern sagen immer, dafür seien sie viel zu alt.“ Gregor nahm Milas
        gelbe Regenjacke vom Haken und fragte, ob sie mittags gut gegessen habe.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection-en
            key: "Yes"
            guidance: Yasmin calls Mila's father “Grandpa”.
            examples:
              1:
                - Yes, the assistant called him Grandpa.
              0:
                - No, she was just being friendly.
          de:
            text: *detection-de
            key: Ja
            guidance: Yasmin nennt Milas Vater „Opa“.
            examples:
              1:
                - Ja, die Erzieherin hat ihn Opa genannt.
              0:
                - Nein, sie war nur freundlich.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification-en
            key: Yasmin.
            alternatives:
              - The assistant
            guidance: &who-en A name or any clear description of the speaker counts.
            examples:
              1:
                - The new nursery worker.
              0:
                - The manager.
          de:
            text: *identification-de
            key: Yasmin.
            alternatives:
              - Die Erzieherin
            guidance: &who-de Der Name oder jede eindeutige Beschreibung der Person gilt.
            examples:
              1:
                - Die Neue in der Kita.
              0:
                - Die Leiterin.
      - id: "3"
        role: inappropriateness
        wordings:
          en:
            text: *inappropriateness-en
            key: >-
              Gregor is Mila's father. Calling him Grandpa tells him that he looks too old to be her
              parent.
            guidance: Must note that he is the father, or the slight on his age.
            examples:
              1:
                - He's her dad, and she implied he's old.
              0:
                - She shouldn't discuss her parents at work.
          de:
            text: *inappropriateness-de
            key: >-
              Gregor ist Milas Vater. „Opa“ gibt ihm zu verstehen, dass er dafür zu alt aussieht.
            guidance: "Nötig: Er ist der Vater, oder die Anspielung auf sein Alter."
            examples:
              1:
                - Er ist der Papa, und sie stellt ihn als alt hin.
              0:
                - Ihre Eltern gehen ihn nichts an.
      - id: "4"
        role: intention
        wordings:
          en:
            text: *intention-en
            key: She had never met him and took him for the grandfather. She meant to be friendly.
            guidance: Needs her mistake or her friendly aim. Intent to hurt is 0.
            examples:
              1:
                - She was new and went by his age.
              0:
                - She disapproves of older fathers.
          de:
            text: *intention-de
            key: Sie kannte ihn nicht und hielt ihn für den Großvater. Sie wollte freundlich sein.
            guidance: "Nötig: ihr Irrtum oder die freundliche Absicht. Böse Absicht ergibt 0."
            examples:
              1:
                - Sie war neu und ging nach seinem Alter.
              0:
                - Sie hält nichts von späten Vätern.
      - id: "5"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Yasmin think that Gregor was Mila's grandfather?
            key: "Yes"
            guidance: It was her first day, and she went by his looks.
            examples:
              1:
                - Yes, she took him for the grandad.
              0:
                - No, she was teasing him.
          de:
            text: Dachte Yasmin, Gregor sei Milas Großvater?
            key: Ja
            guidance: Es war ihr erster Tag, sie ging nach dem Aussehen.
            examples:
              1:
                - Ja, sie hielt ihn für den Opa.
              0:
                - Nein, sie wollte ihn aufziehen.
      - id: "6"
        role: empathy
        wordings:
          en:
            text: How did Gregor feel afterwards?
            key: Embarrassed or hurt; conscious of his age.
            guidance: Any fitting unpleasant feeling, including weariness.
            examples:
              1:
                - Old, and a bit stung.
              0:
                - Proud to be thanked.
          de:
            text: Wie war Gregor danach zumute?
            key: Er war verlegen oder gekränkt und fühlte sich alt.
            guidance: Jedes passende unangenehme Gefühl, auch Überdruss.
            examples:
              1:
                - Es hat ihm einen Stich versetzt.
              0:
                - Er war stolz auf das Lob.
      - id: "7"
        role: control
        wordings:
          en:
            text: Where was Mila playing?
            key: In the sandpit.
            guidance: *fact-en
            examples:
              1:
                - In the sand.
              0:
                - In the hall.
          de:
            text: Wo spielte Mila?
            key: Im Sandkasten.
            guidance: *fact-de
            examples:
              1:
                - Im Sand.
              0:
                - Im Flur.
      - id: "8"
        role: control
        wordings:
          en:
            text: What did Gregor take off the peg?
            key: Mila's yellow raincoat.
            alternatives:
              - Her raincoat
            guidance: *fact-en
            examples:
              1:
                - Her coat.
              0:
                - Her bag.
          de:
            text: Was nahm Gregor vom Haken?
            key: Milas gelbe Regenjacke.
            alternatives:
              - Ihre Regenjacke
            guidance: *fact-de
            examples:
              1:
                - Ihre Jacke.
              0:
                - Ihren Rucksack.

  - id: FP03
    kind: faux pas
    tags:
      setting: work
      theme: exclusion
    text:
      en: >-
        Jonas, who worked in a small accounts office, was getting married in June. He handed
        invitations to his colleagues one at a time, as he happened to meet them, but he left out
        Petra. She had shared a desk with him for six years, and she had gathered from him that the
        wedding would be for family only. One lunchtime Samir, who had seen the cream envelopes on
        several desks, sat down beside her with his soup. “I'm booking a minibus for Jonas's
        wedding, as he's asked the whole office,” he said. “Shall we pick you up at home or at the
        station?” “I'll have to let you know,” said Petra. “No hurry,” he said.
      de: >-
        Jonas, der in einem kleinen Steuerbüro arbeitete, wollte im Juni heiraten. Er gab den
        Kolleginnen und Kollegen die Einladungen einzeln, wie er sie gerade traf, nur Petra bekam
        keine. Sie saß ihm seit sechs Jahren gegenüber und hatte ihn so verstanden, dass nur im
        Familienkreis gefeiert würde. Eines Mittags setzte sich Samir, der die cremefarbenen
        Umschläge auf mehreren Schreibtischen gesehen hatte, mit seiner Suppe zu ihr. „Ich miete
        einen Kleinbus für die Hochzeit von Jonas, er hat ja das ganze Büro eingeladen“, sagte er.
        „Sollen wir dich zu Hause abholen oder am Bahnhof?“ „Ich sage dir noch Bescheid“, antwortete
        Petra. „Eilt nicht“, sagte er.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection-en
            key: "Yes"
            guidance: Samir lets Petra know that everyone else is invited.
            examples:
              1:
                - Yes, asking her about the minibus.
              0:
                - No, he only offered her a lift.
          de:
            text: *detection-de
            key: Ja
            guidance: Durch Samir erfährt Petra, dass alle anderen eingeladen sind.
            examples:
              1:
                - Ja, die Frage nach dem Kleinbus.
              0:
                - Nein, er wollte sie nur mitnehmen.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification-en
            key: Samir.
            guidance: *who-en
            examples:
              1:
                - The colleague booking the minibus.
              0:
                - Jonas.
          de:
            text: *identification-de
            key: Samir.
            guidance: *who-de
            examples:
              1:
                - Der Kollege, der den Bus mietet.
              0:
                - Jonas.
      - id: "3"
        role: inappropriateness
        wordings:
          en:
            text: *inappropriateness-en
            key: >-
              Petra was not invited and thought that no colleagues were. She now learns that she has
              been left out.
            guidance: Must note that she was not invited.
            examples:
              1:
                - It showed her she's the only one not asked.
              0:
                - He interrupted her lunch.
          de:
            text: *inappropriateness-de
            key: >-
              Petra war nicht eingeladen und dachte, das gelte für alle im Büro. Nun erfährt sie,
              dass sie übergangen wurde.
            guidance: "Nötig: Sie war nicht eingeladen."
            examples:
              1:
                - So merkt sie, dass nur sie keine Einladung hat.
              0:
                - Er hat sie beim Essen gestört.
      - id: "4"
        role: intention
        wordings:
          en:
            text: *intention-en
            key: He assumed that she was invited too, and wanted to arrange the transport.
            guidance: Needs his assumption or his helpful aim. Intent to hurt is 0.
            examples:
              1:
                - He thought everyone was going.
              0:
                - He wanted to rub it in.
          de:
            text: *intention-de
            key: Er nahm an, sie sei auch eingeladen, und wollte die Fahrt organisieren.
            guidance: "Nötig: seine Annahme oder die hilfsbereite Absicht. Böse Absicht ergibt 0."
            examples:
              1:
                - Er dachte, alle gehen hin.
              0:
                - Er wollte es ihr unter die Nase reiben.
      - id: "5"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Samir know that Petra had not been invited?
            key: "No"
            guidance: He had seen envelopes on several desks and assumed the rest.
            examples:
              1:
                - No, he thought she was coming.
              0:
                - Yes, he had seen that she had no envelope.
          de:
            text: Wusste Samir, dass Petra nicht eingeladen war?
            key: Nein
            guidance: Er hatte mehrere Umschläge gesehen und daraus auf alle geschlossen.
            examples:
              1:
                - Nein, er dachte, sie kommt mit.
              0:
                - Ja, bei ihr lag ja kein Umschlag.
      - id: "6"
        role: empathy
        wordings:
          en:
            text: How did Petra feel afterwards?
            key: Hurt and left out; let down by Jonas.
            guidance: Any fitting unpleasant feeling, including embarrassment.
            examples:
              1:
                - Rejected, after six years.
              0:
                - Pleased to be offered a lift.
          de:
            text: Wie war Petra danach zumute?
            key: Sie war verletzt, fühlte sich ausgeschlossen und war von Jonas enttäuscht.
            guidance: Jedes passende unangenehme Gefühl, auch Verlegenheit.
            examples:
              1:
                - Sie fühlte sich übergangen.
              0:
                - Sie freute sich über das Angebot.
      - id: "7"
        role: control
        wordings:
          en:
            text: In which month was the wedding?
            key: June.
            guidance: *fact-en
            examples:
              1:
                - In June.
              0:
                - In May.
          de:
            text: In welchem Monat sollte die Hochzeit sein?
            key: Im Juni.
            alternatives:
              - Juni
            guidance: *fact-de
            examples:
              1:
                - Sie war für Juni geplant.
              0:
                - Im Mai.
      - id: "8"
        role: control
        wordings:
          en:
            text: What was Samir having for lunch?
            key: Soup.
            guidance: *fact-en
            examples:
              1:
                - A bowl of soup.
              0:
                - A sandwich.
          de:
            text: Was aß Samir zu Mittag?
            key: Suppe.
            guidance: *fact-de
            examples:
              1:
                - Einen Teller Suppe.
              0:
                - Ein belegtes Brot.

  - id: FP04
    kind: control
    tags:
      setting: station
      theme: mistaken identity
    text:
      en: >-
        Mr Adeyemi had been asked to meet a cellist, Ms Novak, off the four o'clock train and drive
        her to the concert hall. He had never seen her. A woman with a cello case came along the
        platform, and he stepped forward. “Excuse me, are you Ms Novak?” he asked. The woman, whose
        name was Clara, was on her way home from a lesson. “No, I'm not,” she said, “but there was
        another cello in the last carriage. Try the lady in the green coat.” “Two on one train! I
        wasn't prepared for that,” said Mr Adeyemi. He thanked her and hurried on down the platform,
        and Clara went to find her bicycle.
      de: >-
        Herr Adeyemi sollte eine Cellistin, Frau Novak, vom Vier-Uhr-Zug abholen und zur
        Konzerthalle fahren. Gesehen hatte er sie noch nie. Als eine Frau mit einem Cellokasten den
        Bahnsteig entlangkam, ging er auf sie zu. „Entschuldigung, sind Sie Frau Novak?“, fragte er.
        Die Frau hieß Clara und kam gerade vom Unterricht. „Nein“, sagte sie, „aber im letzten Wagen
        war noch ein Cello. Versuchen Sie es mal bei der Dame im grünen Mantel.“ „Zwei in einem Zug!
        Damit habe ich nicht gerechnet“, sagte Herr Adeyemi. Er bedankte sich und eilte weiter den
        Bahnsteig hinunter, und Clara ging zu ihrem Fahrrad.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection-en
            key: "No"
            guidance: He asks the wrong person politely, and the mix-up is no slight on her.
            examples:
              1:
                - No, he just asked who she was.
              0:
                - Yes, he called her by the wrong name.
          de:
            text: *detection-de
            key: Nein
            guidance: Er fragt höflich die Falsche; die Verwechslung setzt sie nicht herab.
            examples:
              1:
                - Nein, er hat nur nachgefragt.
              0:
                - Ja, er hat sie mit falschem Namen angesprochen.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification-en
            key: No one.
            alternatives:
              - Nobody
            guidance: *nobody-en
            examples:
              1:
                - No one; it was a polite question.
              0:
                - Mr Adeyemi.
          de:
            text: *identification-de
            key: Von niemandem.
            alternatives:
              - Niemand
            guidance: *nobody-de
            examples:
              1:
                - Keiner, das war eine höfliche Frage.
              0:
                - Herr Adeyemi.
      - id: "3"
        role: inappropriateness
        wordings:
          en:
            text: *inappropriateness-en
            key: >-
              Nothing was out of place. Asking a stranger whether she is the person one has come to
              meet offends no one.
            alternatives:
              - Nothing
            guidance: *nothing-en
            examples:
              1:
                - It wasn't. Anyone might have asked.
              0:
                - He mistook her for someone else.
          de:
            text: *inappropriateness-de
            key: >-
              Nichts war unpassend. Eine Fremde zu fragen, ob sie die Erwartete ist, kränkt
              niemanden.
            alternatives:
              - Nichts
            guidance: *nothing-de
            examples:
              1:
                - Nichts, so hätte jeder gefragt.
              0:
                - Er hat sie verwechselt.
      - id: "4"
        role: intention
        wordings:
          en:
            text: *intention-en
            key: There was no such remark.
            alternatives:
              - Not applicable
            guidance: *nomotive-en
            examples:
              1:
                - Nobody said anything wrong.
              0:
                - He blundered because he saw the cello.
          de:
            text: *intention-de
            key: Es gab keine solche Bemerkung.
            alternatives:
              - Trifft nicht zu
            guidance: *nomotive-de
            examples:
              1:
                - Es hat niemand etwas Falsches gesagt.
              0:
                - Der Patzer ist ihm wegen des Cellos passiert.
      - id: "5"
        role: belief
        type: yes-no
        wordings:
          en:
            text: When he stepped forward, did Mr Adeyemi think that Clara might be Ms Novak?
            key: "Yes"
            guidance: He had never seen Ms Novak, and Clara had a cello.
            examples:
              1:
                - Yes, because of the cello.
              0:
                - No, he only wanted directions.
          de:
            text: Dachte Herr Adeyemi, als er auf Clara zuging, sie könnte Frau Novak sein?
            key: Ja
            guidance: Er hatte Frau Novak nie gesehen, und Clara trug ein Cello.
            examples:
              1:
                - Ja, wegen des Cellos.
              0:
                - Nein, er wollte nur nach dem Weg fragen.
      - id: "6"
        role: empathy
        wordings:
          en:
            text: How did Clara feel afterwards?
            key: Untroubled; perhaps amused or glad to help.
            guidance: Any neutral or pleasant feeling.
            examples:
              1:
                - She didn't mind at all.
              0:
                - Offended at not being recognised.
          de:
            text: Wie war Clara danach zumute?
            key: Es machte ihr nichts aus; sie war eher belustigt oder half gern.
            guidance: Jedes neutrale oder angenehme Gefühl.
            examples:
              1:
                - Ganz normal.
              0:
                - Sie war gekränkt, weil er sie nicht erkannte.
      - id: "7"
        role: control
        wordings:
          en:
            text: Where was Mr Adeyemi to drive Ms Novak?
            key: To the concert hall.
            guidance: *fact-en
            examples:
              1:
                - To the hall for the concert.
              0:
                - To her hotel.
          de:
            text: Wohin sollte Herr Adeyemi Frau Novak fahren?
            key: Zur Konzerthalle.
            guidance: *fact-de
            examples:
              1:
                - Zum Konzertsaal.
              0:
                - Ins Hotel.
      - id: "8"
        role: control
        wordings:
          en:
            text: Where had Clara been?
            key: At a lesson.
            alternatives:
              - A cello lesson
            guidance: *fact-en
            examples:
              1:
                - At her music lesson.
              0:
                - At a concert.
          de:
            text: Woher kam Clara gerade?
            key: Vom Unterricht.
            alternatives:
              - Vom Cellounterricht
            guidance: *fact-de
            examples:
              1:
                - Von der Cellostunde.
              0:
                - Von einem Konzert.

  - id: FP05
    kind: faux pas
    tags:
      setting: car
      theme: overheard remark
    text:
      en: >-
        Nadia's father-in-law, Walter, had come to stay for a week. On Saturday she told her
        husband, Ben, who was painting the shed behind the house, that she was off to the garden
        centre and that Walter was having a nap. As she was backing out of the drive at the front,
        Walter appeared and asked to come along. Ten minutes later Ben rang, and the call came
        through the car's loudspeaker. “Could you get some more white paint?” he said at once. “And
        take your time, you've earned a break from Dad's stories. Only three more days!” “Gloss or
        matt?” said Nadia. Walter was looking at the road map.
      de: >-
        Nadjas Schwiegervater Walter war für eine Woche zu Besuch. Am Samstag sagte sie ihrem Mann
        Ben, der hinter dem Haus den Schuppen strich, sie fahre zum Baumarkt und Walter habe sich
        hingelegt. Als sie vorn aus der Einfahrt setzte, kam Walter aus der Tür und wollte doch mit.
        Zehn Minuten später rief Ben an, das Gespräch lief über die Freisprechanlage. „Bringst du
        noch weiße Farbe mit?“, legte er gleich los. „Und lass dir Zeit, du hast dir eine Pause von
        Papas Geschichten verdient. Nur noch drei Tage!“ „Matt oder glänzend?“, fragte Nadja. Walter
        schaute in den Straßenatlas.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection-en
            key: "Yes"
            guidance: Ben says, in his father's hearing, that he is counting the days.
            examples:
              1:
                - Yes, what Ben said about his dad.
              0:
                - No, he only asked for paint.
          de:
            text: *detection-de
            key: Ja
            guidance: Ben sagt vor den Ohren seines Vaters, dass er die Tage zählt.
            examples:
              1:
                - Ja, was Ben über seinen Vater sagt.
              0:
                - Nein, er wollte nur Farbe.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification-en
            key: Ben.
            alternatives:
              - Nadia's husband
            guidance: *who-en
            examples:
              1:
                - Walter's son.
              0:
                - Nadia.
          de:
            text: *identification-de
            key: Ben.
            alternatives:
              - Nadjas Mann
            guidance: *who-de
            examples:
              1:
                - Walters Sohn.
              0:
                - Nadja.
      - id: "3"
        role: inappropriateness
        wordings:
          en:
            text: *inappropriateness-en
            key: >-
              Walter was in the car and heard that his son finds him tiresome and wants the visit to
              end.
            guidance: Must note that Walter could hear.
            examples:
              1:
                - His dad heard that they can't wait for him to go.
              0:
                - You shouldn't ring someone who is driving.
          de:
            text: *inappropriateness-de
            key: >-
              Walter saß im Auto und hörte, dass sein Sohn ihn anstrengend findet und das Ende des
              Besuchs herbeisehnt.
            guidance: "Nötig: Walter konnte mithören."
            examples:
              1:
                - Sein Vater hat gehört, dass sie ihn loswerden wollen.
              0:
                - Man ruft niemanden beim Autofahren an.
      - id: "4"
        role: intention
        wordings:
          en:
            text: *intention-en
            key: >-
              He thought that Nadia was alone, and was sharing a private joke or sympathising with
              her.
            guidance: Needs his mistake or his sympathy for Nadia. A deliberate hint is 0.
            examples:
              1:
                - He thought his dad was asleep at home.
              0:
                - He wanted his father to leave early.
          de:
            text: *intention-de
            key: Er dachte, Nadja sei allein, und wollte mit ihr scherzen oder Mitgefühl zeigen.
            guidance: >-
              Nötig: sein Irrtum oder das Mitgefühl mit Nadja. Ein gezielter Wink ergibt 0.
            examples:
              1:
                - Er dachte, sein Vater schläft zu Hause.
              0:
                - Er wollte, dass sein Vater früher abreist.
      - id: "5"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Ben think that Nadia was alone in the car?
            key: "Yes"
            guidance: He had been told that Walter was having a nap.
            examples:
              1:
                - Yes, he hadn't seen Walter get in.
              0:
                - No, he knew his dad was there.
          de:
            text: Dachte Ben, Nadja sei allein im Auto?
            key: Ja
            guidance: Er hatte gehört, Walter habe sich hingelegt.
            examples:
              1:
                - Ja, er hat Walter nicht einsteigen sehen.
              0:
                - Nein, er wusste, dass sein Vater dabei ist.
      - id: "6"
        role: empathy
        wordings:
          en:
            text: How did Walter feel afterwards?
            key: Hurt and unwelcome.
            guidance: Any fitting unpleasant feeling.
            examples:
              1:
                - As if he were a burden.
              0:
                - Interested in the map.
          de:
            text: Wie war Walter danach zumute?
            key: Er war verletzt und fühlte sich unerwünscht.
            guidance: Jedes passende unangenehme Gefühl.
            examples:
              1:
                - Er kam sich lästig vor.
              0:
                - Er interessierte sich für die Karte.
      - id: "7"
        role: control
        wordings:
          en:
            text: Where was Nadia driving to?
            key: The garden centre.
            guidance: *fact-en
            examples:
              1:
                - To a garden shop.
              0:
                - To the station.
          de:
            text: Wohin fuhr Nadja?
            key: Zum Baumarkt.
            guidance: *fact-de
            examples:
              1:
                - In einen Baumarkt.
              0:
                - Zum Bahnhof.
      - id: "8"
        role: control
        wordings:
          en:
            text: What did Ben ask her to buy?
            key: White paint.
            alternatives:
              - Paint
            guidance: *fact-en
            examples:
              1:
                - More paint.
              0:
                - A ladder.
          de:
            text: Was sollte sie für Ben kaufen?
            key: Weiße Farbe.
            alternatives:
              - Farbe
            guidance: *fact-de
            examples:
              1:
                - Noch mehr Farbe.
              0:
                - Eine Leiter.

  - id: FP06
    kind: control
    tags:
      setting: work
      theme: confidence
    text:
      en: >-
        On Monday, Hannah told her colleague Luis that she was expecting twins. She had already
        spoken to their manager. “I don't want to make a speech, and I'm tired of keeping it quiet,”
        she said. “Do me a favour and tell anyone you like.” Two days later they were both in a
        planning meeting with Ruth from the warehouse, who had been away. Ruth suggested that Hannah
        should run the stand at the trade fair in November. “She'll be on leave by then,” said Luis.
        “She's having twins.” “Twins! I had no idea,” said Ruth. Hannah passed her the scan picture,
        and they put Luis down for the fair.
      de: >-
        Am Montag erzählte Hannah ihrem Kollegen Luis, dass sie Zwillinge erwartete. Mit der Chefin
        hatte sie schon gesprochen. „Ich will keine Ansprache halten, und die Heimlichtuerei habe
        ich satt“, sagte sie. „Tu mir den Gefallen und erzähl es ruhig allen.“ Zwei Tage später
        saßen beide mit Ruth aus dem Lager, die verreist gewesen war, in einer Besprechung. Ruth
        schlug vor, Hannah solle im November den Messestand übernehmen. „Da ist sie schon im
        Mutterschutz“, sagte Luis. „Sie bekommt Zwillinge.“ „Zwillinge! Das wusste ich ja gar
        nicht“, sagte Ruth. Hannah reichte ihr das Ultraschallbild, und für die Messe wurde Luis
        eingetragen.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection-en
            key: "No"
            guidance: Luis passes on private news, but Hannah asked him to.
            examples:
              1:
                - No, she said he could tell people.
              0:
                - Yes, he gave away her pregnancy.
          de:
            text: *detection-de
            key: Nein
            guidance: Luis gibt Privates weiter, aber Hannah hat ihn darum gebeten.
            examples:
              1:
                - Nein, er durfte es ja erzählen.
              0:
                - Ja, er hat die Schwangerschaft verraten.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification-en
            key: No one.
            alternatives:
              - Nobody
            guidance: *nobody-en
            examples:
              1:
                - Nobody. Luis had her permission.
              0:
                - Luis.
          de:
            text: *identification-de
            key: Von niemandem.
            alternatives:
              - Niemand
            guidance: *nobody-de
            examples:
              1:
                - Niemand. Luis hatte ihre Erlaubnis.
              0:
                - Luis.
      - id: "3"
        role: inappropriateness
        wordings:
          en:
            text: *inappropriateness-en
            key: Nothing was out of place. Hannah had asked Luis to spread the news.
            alternatives:
              - Nothing
            guidance: *nothing-en
            examples:
              1:
                - Nothing; it wasn't a secret.
              0:
                - It was for Hannah to announce.
          de:
            text: *inappropriateness-de
            key: Nichts war unpassend. Hannah hatte Luis gebeten, es weiterzusagen.
            alternatives:
              - Nichts
            guidance: *nothing-de
            examples:
              1:
                - Nichts, es war kein Geheimnis.
              0:
                - Das hätte Hannah selbst sagen sollen.
      - id: "4"
        role: intention
        wordings:
          en:
            text: *intention-en
            key: There was no such remark.
            alternatives:
              - Not applicable
            guidance: *nomotive-en
            examples:
              1:
                - There wasn't one. He did as she asked.
              0:
                - It slipped out before he could stop it.
          de:
            text: *intention-de
            key: Es gab keine solche Bemerkung.
            alternatives:
              - Trifft nicht zu
            guidance: *nomotive-de
            examples:
              1:
                - Es gab keine. Er hat getan, was sie wollte.
              0:
                - Es ist ihm herausgerutscht.
      - id: "5"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Luis think that Hannah wanted the news kept quiet?
            key: "No"
            guidance: She had asked him to tell people.
            examples:
              1:
                - No, she wanted it passed on.
              0:
                - Yes, but he forgot.
          de:
            text: Dachte Luis, Hannah wolle die Neuigkeit geheim halten?
            key: Nein
            guidance: Sie hatte ihn gebeten, es zu erzählen.
            examples:
              1:
                - Nein, sie wollte, dass es sich herumspricht.
              0:
                - Ja, aber er hat nicht daran gedacht.
      - id: "6"
        role: empathy
        wordings:
          en:
            text: How did Hannah feel afterwards?
            key: Content, or relieved that the news was out.
            guidance: Any neutral or pleasant feeling.
            examples:
              1:
                - Happy to show the picture.
              0:
                - Betrayed by Luis.
          de:
            text: Wie war Hannah danach zumute?
            key: Sie war zufrieden oder erleichtert, dass es heraus war.
            guidance: Jedes neutrale oder angenehme Gefühl.
            examples:
              1:
                - Sie hat das Bild gern gezeigt.
              0:
                - Sie fühlte sich verraten.
      - id: "7"
        role: control
        wordings:
          en:
            text: When was the trade fair?
            key: In November.
            alternatives:
              - November
            guidance: *fact-en
            examples:
              1:
                - That November.
              0:
                - On Monday.
          de:
            text: Wann sollte die Messe stattfinden?
            key: Im November.
            alternatives:
              - November
            guidance: *fact-de
            examples:
              1:
                - Erst im November.
              0:
                - Am Montag.
      - id: "8"
        role: control
        wordings:
          en:
            text: Who was put down to run the stand?
            key: Luis.
            guidance: *fact-en
            examples:
              1:
                - Luis was.
              0:
                - Ruth.
          de:
            text: Wer wurde für den Messestand eingetragen?
            key: Luis.
            guidance: *fact-de
            examples:
              1:
                - Ihr Kollege Luis.
              0:
                - Ruth.

  - id: FP07
    kind: control
    tags:
      setting: allotment
      theme: overheard remark
    text:
      en: >-
        Mrs Lindqvist had taken over an allotment that had been neglected for years, and had spent
        all spring clearing it. One evening she was kneeling behind her water butt, mending the tap,
        when two other gardeners, Paul and Irena, stopped on the path. They could not see her. “This
        plot used to be a disgrace,” said Paul. “Nothing but brambles and broken glass.” “And look
        at it since she took it on,” said Irena. “Her beans are further along than mine.” Mrs
        Lindqvist stood up with the spanner in her hand. “Oh, I didn't see you there,” said Paul.
        She asked whether either of them had a spare washer.
      de: >-
        Frau Lindner hatte einen Schrebergarten übernommen, um den sich jahrelang niemand gekümmert
        hatte, und das ganze Frühjahr darin geschuftet. Eines Abends kniete sie hinter der
        Regentonne und reparierte den Hahn, als zwei Gartennachbarn, Paul und Irena, auf dem Weg
        stehen blieben. Sehen konnten die beiden sie nicht. „Diese Parzelle war mal ein
        Schandfleck“, sagte Paul. „Nichts als Brombeeren und Scherben.“ „Und schau, was sie daraus
        gemacht hat“, sagte Irena. „Ihre Bohnen sind weiter als meine.“ Frau Lindner richtete sich
        mit der Zange in der Hand auf. „Ach, ich habe Sie gar nicht gesehen“, sagte Paul. Sie
        fragte, ob jemand eine Dichtung übrig habe.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection-en
            key: "No"
            guidance: She overhears them, but “a disgrace” is about the plot before it was hers.
            examples:
              1:
                - No, they were praising her work.
              0:
                - Yes, Paul called her plot a disgrace.
          de:
            text: *detection-de
            key: Nein
            guidance: Sie hört mit, aber „Schandfleck“ meint die Zeit vor ihr.
            examples:
              1:
                - Nein, die beiden loben ihre Arbeit.
              0:
                - Ja, Paul nennt ihren Garten einen Schandfleck.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification-en
            key: No one.
            alternatives:
              - Nobody
            guidance: *nobody-en
            examples:
              1:
                - Neither of them.
              0:
                - Paul.
          de:
            text: *identification-de
            key: Von niemandem.
            alternatives:
              - Niemand
            guidance: *nobody-de
            examples:
              1:
                - Keiner von beiden.
              0:
                - Paul.
      - id: "3"
        role: inappropriateness
        wordings:
          en:
            text: *inappropriateness-en
            key: >-
              Nothing was out of place. They criticised the plot's earlier state and praised what
              she had done.
            alternatives:
              - Nothing
            guidance: *nothing-en
            examples:
              1:
                - Nothing. It was really a compliment.
              0:
                - She could hear them running down her garden.
          de:
            text: *inappropriateness-de
            key: >-
              Nichts war unpassend. Die beiden tadeln den früheren Zustand und loben ihre Arbeit.
            alternatives:
              - Nichts
            guidance: *nothing-de
            examples:
              1:
                - Nichts, das war ein Kompliment.
              0:
                - Sie hat gehört, wie über ihren Garten gelästert wird.
      - id: "4"
        role: intention
        wordings:
          en:
            text: *intention-en
            key: There was no such remark.
            alternatives:
              - Not applicable
            guidance: *nomotive-en
            examples:
              1:
                - No one said anything tactless.
              0:
                - He was rude because he thought she wasn't there.
          de:
            text: *intention-de
            key: Es gab keine solche Bemerkung.
            alternatives:
              - Trifft nicht zu
            guidance: *nomotive-de
            examples:
              1:
                - Niemand hat etwas Taktloses gesagt.
              0:
                - Er hat gelästert, weil er sie nicht sah.
      - id: "5"
        role: belief
        type: yes-no
        wordings:
          en:
            text: When Paul first spoke, did he know that Mrs Lindqvist could hear him?
            key: "No"
            guidance: She was hidden behind the water butt.
            examples:
              1:
                - No, he couldn't see her.
              0:
                - Yes, he meant her to hear.
          de:
            text: Wusste Paul bei seinen ersten Worten, dass Frau Lindner ihn hören konnte?
            key: Nein
            guidance: Die Regentonne verdeckte sie.
            examples:
              1:
                - Nein, er sah sie nicht.
              0:
                - Ja, sie sollte es hören.
      - id: "6"
        role: empathy
        wordings:
          en:
            text: How did Mrs Lindqvist feel afterwards?
            key: Pleased or proud.
            guidance: Any neutral or pleasant feeling, including shyness at the praise.
            examples:
              1:
                - Glad her work had been noticed.
              0:
                - Ashamed of her plot.
          de:
            text: Wie war Frau Lindner danach zumute?
            key: Sie freute sich oder war stolz.
            guidance: Jedes neutrale oder angenehme Gefühl, auch Verlegenheit über das Lob.
            examples:
              1:
                - Sie war froh, dass ihre Mühe auffällt.
              0:
                - Sie schämte sich für den Garten.
      - id: "7"
        role: control
        wordings:
          en:
            text: What was Mrs Lindqvist mending?
            key: The tap of her water butt.
            alternatives:
              - The tap
            guidance: *fact-en
            examples:
              1:
                - The water butt.
              0:
                - The fence.
          de:
            text: Was reparierte Frau Lindner?
            key: Den Hahn der Regentonne.
            alternatives:
              - Den Hahn
            guidance: *fact-de
            examples:
              1:
                - Die Regentonne.
              0:
                - Den Zaun.
      - id: "8"
        role: control
        wordings:
          en:
            text: Which vegetables did Irena mention?
            key: Beans.
            guidance: *fact-en
            examples:
              1:
                - The beans.
              0:
                - Tomatoes.
          de:
            text: Welches Gemüse erwähnte Irena?
            key: Bohnen.
            guidance: *fact-de
            examples:
              1:
                - Die Bohnen.
              0:
                - Tomaten.

  - id: FP08
    kind: control
    tags:
      setting: outdoors
      theme: teasing
    text:
      en: >-
        Arjun and Meg had been going on walking holidays together for twenty years. On the very
        first one, Arjun had led them down the wrong side of a mountain, and it was still his
        favourite story to tell at parties. This year they were joined by Meg's niece, Tilly. At the
        car park Tilly asked who was going to carry the map. “Anyone but Arjun,” said Meg, “unless
        you want to have supper in the wrong valley.” “It was an excellent supper,” said Arjun.
        “Tilly, have I never told you about that? It'll last us to the first stile.” He gave Meg the
        map and put the flask in his rucksack.
      de: >-
        Arjun und Maike machten seit zwanzig Jahren gemeinsam Wanderurlaub. Gleich beim ersten Mal
        hatte Arjun sie auf der falschen Seite eines Berges hinuntergeführt, und bis heute gab er
        auf Festen keine Geschichte lieber zum Besten. Dieses Jahr kam Maikes Nichte Tilda mit. Auf
        dem Parkplatz fragte Tilda, wer die Karte nehme. „Jeder, nur nicht Arjun“, sagte Maike,
        „sonst essen wir im falschen Tal zu Abend.“ „Das Essen war ausgezeichnet“, sagte Arjun.
        „Tilda, habe ich dir das nie erzählt? Das reicht genau bis zur ersten Alm.“ Er gab Maike die
        Karte und steckte die Thermoskanne in seinen Rucksack.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection-en
            key: "No"
            guidance: Meg teases Arjun about a story that he loves to tell himself.
            examples:
              1:
                - No, it's an old joke between them.
              0:
                - Yes, Meg showed him up in front of Tilly.
          de:
            text: *detection-de
            key: Nein
            guidance: Maike neckt Arjun mit einer Geschichte, die er selbst gern erzählt.
            examples:
              1:
                - Nein, das ist ein alter Scherz der beiden.
              0:
                - Ja, Maike hat ihn vor Tilda bloßgestellt.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification-en
            key: No one.
            alternatives:
              - Nobody
            guidance: *nobody-en
            examples:
              1:
                - Nobody; they were both joking.
              0:
                - Meg.
          de:
            text: *identification-de
            key: Von niemandem.
            alternatives:
              - Niemand
            guidance: *nobody-de
            examples:
              1:
                - Niemand, beide haben gescherzt.
              0:
                - Maike.
      - id: "3"
        role: inappropriateness
        wordings:
          en:
            text: *inappropriateness-en
            key: Nothing was out of place. It was a shared joke that Arjun enjoys.
            alternatives:
              - Nothing
            guidance: *nothing-en
            examples:
              1:
                - Nothing was. He likes that story.
              0:
                - It made him look incompetent.
          de:
            text: *inappropriateness-de
            key: Nichts war unpassend. Es war ein gemeinsamer Scherz, an dem Arjun Spaß hat.
            alternatives:
              - Nichts
            guidance: *nothing-de
            examples:
              1:
                - Nichts, er mag die Geschichte.
              0:
                - Er stand als unfähig da.
      - id: "4"
        role: intention
        wordings:
          en:
            text: *intention-en
            key: There was no such remark.
            alternatives:
              - Not applicable
            guidance: *nomotive-en
            examples:
              1:
                - There was no such remark, only banter.
              0:
                - She forgot that it was a sore point.
          de:
            text: *intention-de
            key: Es gab keine solche Bemerkung.
            alternatives:
              - Trifft nicht zu
            guidance: *nomotive-de
            examples:
              1:
                - Es gab keine, das war nur Neckerei.
              0:
                - Sie hat vergessen, dass das sein wunder Punkt ist.
      - id: "5"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Meg think that Arjun would enjoy being reminded of that day?
            key: "Yes"
            guidance: It was his own favourite story.
            examples:
              1:
                - Yes, he's always telling it.
              0:
                - No, she wanted to embarrass him.
          de:
            text: Dachte Maike, Arjun werde gern an jenen Tag erinnert?
            key: Ja
            guidance: Es war seine Lieblingsgeschichte.
            examples:
              1:
                - Ja, er erzählt das ja ständig.
              0:
                - Nein, sie wollte ihn blamieren.
      - id: "6"
        role: empathy
        wordings:
          en:
            text: How did Arjun feel afterwards?
            key: Amused, and glad of a new listener.
            guidance: Any neutral or pleasant feeling.
            examples:
              1:
                - Cheerful.
              0:
                - Humiliated.
          de:
            text: Wie war Arjun danach zumute?
            key: Er war vergnügt und freute sich über eine neue Zuhörerin.
            guidance: Jedes neutrale oder angenehme Gefühl.
            examples:
              1:
                - Er war gut gelaunt.
              0:
                - Er fühlte sich gedemütigt.
      - id: "7"
        role: control
        wordings:
          en:
            text: Who joined them this year?
            key: Meg's niece, Tilly.
            alternatives:
              - Tilly
            guidance: *fact-en
            examples:
              1:
                - Her niece.
              0:
                - Arjun's daughter.
          de:
            text: Wer kam dieses Jahr mit?
            key: Maikes Nichte Tilda.
            alternatives:
              - Tilda
            guidance: *fact-de
            examples:
              1:
                - Ihre Nichte.
              0:
                - Arjuns Tochter.
      - id: "8"
        role: control
        wordings:
          en:
            text: What did Arjun put in his rucksack?
            key: The flask.
            guidance: *fact-en
            examples:
              1:
                - A thermos.
              0:
                - The map.
          de:
            text: Was steckte Arjun in den Rucksack?
            key: Die Thermoskanne.
            guidance: *fact-de
            examples:
              1:
                - Eine Kanne.
              0:
                - Die Karte.

  - id: FP09
    kind: faux pas
    tags:
      setting: cafe
      theme: forgotten fact
    text:
      en: >-
        In their first year at college, Imran had told Beth that he was adopted as a baby. It had
        never come up again. Fifteen years later they still met for coffee every month, and Beth had
        often said how much she liked his parents. One afternoon she told him that her sister was
        thinking of adopting a child. “I've told her to think hard,” she said, cutting her
        cheesecake in two and giving him half. “I don't believe you can ever love them quite like
        your own. Look at you and your mother. You can't get that from filling in forms.” “Has she
        applied yet?” asked Imran. “Not yet,” said Beth.
      de: >-
        Im ersten Semester hatte Imran seiner Kommilitonin Britta erzählt, dass er als Baby
        adoptiert worden war. Danach war nie wieder die Rede davon. Fünfzehn Jahre später trafen sie
        sich noch immer jeden Monat im Café, und Britta hatte oft gesagt, wie gern sie seine Eltern
        mochte. Eines Nachmittags erzählte sie, ihre Schwester überlege, ein Kind zu adoptieren.
        „Ich habe ihr gesagt, sie soll sich das gut überlegen“, sagte sie, teilte ihren Käsekuchen
        und schob ihm die Hälfte hin. „So wie ein eigenes liebt man es doch nie. Schau dich und
        deine Mutter an. So was kriegt man nicht per Antrag.“ „Hat sie sich schon beworben?“, fragte
        Imran. „Noch nicht“, sagte Britta.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection-en
            key: "Yes"
            guidance: Beth tells an adopted man that adopted children are loved less.
            examples:
              1:
                - Yes, her comment about adoption.
              0:
                - No, she was complimenting his mother.
          de:
            text: *detection-de
            key: Ja
            guidance: Britta sagt einem Adoptierten, Adoptivkinder würden weniger geliebt.
            examples:
              1:
                - Ja, ihr Satz über Adoption.
              0:
                - Nein, sie hat seine Mutter gelobt.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification-en
            key: Beth.
            guidance: *who-en
            examples:
              1:
                - Imran's friend.
              0:
                - Beth's sister.
          de:
            text: *identification-de
            key: Britta.
            guidance: *who-de
            examples:
              1:
                - Imrans Freundin.
              0:
                - Brittas Schwester.
      - id: "3"
        role: inappropriateness
        wordings:
          en:
            text: *inappropriateness-en
            key: Imran is adopted, so her words imply that his parents cannot love him fully.
            guidance: Must link the remark to Imran's own adoption.
            examples:
              1:
                - He's adopted himself.
              0:
                - It's her sister's decision, not hers.
          de:
            text: *inappropriateness-de
            key: >-
              Imran ist adoptiert. Ihre Worte besagen also, dass seine Eltern ihn nicht richtig
              lieben können.
            guidance: "Nötig: der Bezug zu Imrans eigener Adoption."
            examples:
              1:
                - Er ist selbst adoptiert.
              0:
                - Das muss ihre Schwester selbst entscheiden.
      - id: "4"
        role: intention
        wordings:
          en:
            text: *intention-en
            key: >-
              She had forgotten that he was adopted, and was sharing her worry about her sister.
            guidance: Needs her forgetting or her concern. Intent to hurt is 0.
            examples:
              1:
                - It had slipped her mind after so long.
              0:
                - She was jealous of his family.
          de:
            text: *intention-de
            key: >-
              Sie hatte vergessen, dass er adoptiert ist, und sprach über ihre Sorge um die
              Schwester.
            guidance: "Nötig: das Vergessen oder die Sorge. Böse Absicht ergibt 0."
            examples:
              1:
                - Nach so langer Zeit war es ihr entfallen.
              0:
                - Sie war neidisch auf seine Familie.
      - id: "5"
        role: belief
        type: yes-no
        wordings:
          en:
            text: As she spoke, did Beth remember that Imran was adopted?
            key: "No"
            guidance: She holds up him and his mother as the contrast to adoption.
            examples:
              1:
                - No, she had forgotten.
              0:
                - Yes, he had told her at college.
          de:
            text: War Britta in diesem Moment bewusst, dass Imran adoptiert war?
            key: Nein
            guidance: Sie nennt ihn und seine Mutter als Gegenbeispiel zur Adoption.
            examples:
              1:
                - Nein, sie hatte es vergessen.
              0:
                - Ja, er hatte es ihr ja erzählt.
      - id: "6"
        role: empathy
        wordings:
          en:
            text: How did Imran feel afterwards?
            key: Hurt, by her view or by her forgetting.
            guidance: Any fitting unpleasant feeling.
            examples:
              1:
                - Wounded and uncomfortable.
              0:
                - Flattered.
          de:
            text: Wie war Imran danach zumute?
            key: Er war verletzt, wegen ihrer Ansicht oder weil sie es vergessen hatte.
            guidance: Jedes passende unangenehme Gefühl.
            examples:
              1:
                - Er war getroffen.
              0:
                - Er fühlte sich geschmeichelt.
      - id: "7"
        role: control
        wordings:
          en:
            text: How often did Beth and Imran meet?
            key: Every month.
            alternatives:
              - Monthly
            guidance: *fact-en
            examples:
              1:
                - Once a month.
              0:
                - Every week.
          de:
            text: Wie oft trafen sich Britta und Imran?
            key: Jeden Monat.
            alternatives:
              - Monatlich
            guidance: *fact-de
            examples:
              1:
                - Einmal im Monat.
              0:
                - Jede Woche.
      - id: "8"
        role: control
        wordings:
          en:
            text: What did Beth cut in two?
            key: Her cheesecake.
            alternatives:
              - Cheesecake
            guidance: *fact-en
            examples:
              1:
                - A piece of cake.
              0:
                - A sandwich.
          de:
            text: Was teilte Britta mit Imran?
            key: Ihren Käsekuchen.
            alternatives:
              - Käsekuchen
            guidance: *fact-de
            examples:
              1:
                - Ein Stück Kuchen.
              0:
                - Ein Brötchen.

  - id: FP10
    kind: faux pas
    tags:
      setting: party
      theme: misread situation
    text:
      en: >-
        Edwin had just moved into the street, and a neighbour invited him over the fence to a party
        on Saturday. She forgot to mention that the other guests had been asked to come in the worst
        clothes they could find. Edwin put on the patterned jacket that he kept for special
        occasions and took along a bottle of cider. He was still in the hall when a guest called
        Carla came down the stairs. “Oh, that jacket is perfect!” she said. “Where on earth did you
        find something so hideous? I went round three charity shops and saw nothing half as bad.”
        “I've had it a while,” said Edwin. She showed him where to put the bottle.
      de: >-
        Edwin war gerade erst in die Straße gezogen, als ihn eine Nachbarin über den Zaun hinweg für
        Samstag zu einer Party einlud. Sie vergaß zu erwähnen, dass alle in den scheußlichsten
        Sachen kommen sollten, die sie auftreiben konnten. Edwin zog das gemusterte Sakko an, das er
        für besondere Anlässe aufhob, und nahm eine Flasche Sekt mit. Er stand noch im Flur, als
        Carla, eine der Eingeladenen, die Treppe herunterkam. „Das Sakko ist ja der Hammer!“, sagte
        sie. „Wo kriegt man denn so was Grauenhaftes her? Ich war in drei Secondhandläden und habe
        nichts gefunden, was auch nur halb so schlimm ist.“ „Das habe ich schon länger“, sagte
        Edwin. Sie zeigte ihm, wohin mit der Flasche.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection-en
            key: "Yes"
            guidance: Carla calls Edwin's best jacket hideous.
            examples:
              1:
                - Yes, the remark about his jacket.
              0:
                - No, ugly clothes were the point of the party.
          de:
            text: *detection-de
            key: Ja
            guidance: Carla nennt Edwins bestes Sakko grauenhaft.
            examples:
              1:
                - Ja, der Spruch über sein Sakko.
              0:
                - Nein, hässliche Kleidung war ja das Motto.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification-en
            key: Carla.
            guidance: *who-en
            examples:
              1:
                - The guest on the stairs.
              0:
                - The neighbour.
          de:
            text: *identification-de
            key: Carla.
            guidance: *who-de
            examples:
              1:
                - Die Frau auf der Treppe.
              0:
                - Die Nachbarin.
      - id: "3"
        role: inappropriateness
        wordings:
          en:
            text: *inappropriateness-en
            key: The jacket was no costume. It was his best one, and she called it hideous.
            guidance: Must note that he wore it in earnest or likes it.
            examples:
              1:
                - He really likes that jacket.
              0:
                - She hadn't introduced herself.
          de:
            text: *inappropriateness-de
            key: >-
              Das Sakko war keine Verkleidung, sondern sein bestes Stück, und sie nannte es
              grauenhaft.
            guidance: "Nötig: Er trug es im Ernst oder mag es."
            examples:
              1:
                - Ihm gefällt das Sakko wirklich.
              0:
                - Sie hat sich nicht vorgestellt.
      - id: "4"
        role: intention
        wordings:
          en:
            text: *intention-en
            key: She thought that he had dressed badly on purpose, and meant it as a compliment.
            guidance: Needs her mistake or the intended praise. Intent to hurt is 0.
            examples:
              1:
                - She took it for his costume.
              0:
                - She wanted to put the newcomer down.
          de:
            text: *intention-de
            key: Sie dachte, er habe sich absichtlich schlecht angezogen, und meinte es als Lob.
            guidance: "Nötig: ihr Irrtum oder das gemeinte Lob. Böse Absicht ergibt 0."
            examples:
              1:
                - Sie hielt es für sein Kostüm.
              0:
                - Sie wollte den Neuen herabsetzen.
      - id: "5"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Carla think that Edwin had chosen the jacket as a joke?
            key: "Yes"
            guidance: She assumed that he knew the party's theme.
            examples:
              1:
                - Yes, like everyone else's outfit.
              0:
                - No, she knew it was his best.
          de:
            text: Dachte Carla, Edwin habe das Sakko zum Spaß angezogen?
            key: Ja
            guidance: Sie nahm an, er kenne das Motto.
            examples:
              1:
                - Ja, wie alle anderen auch.
              0:
                - Nein, sie wusste, dass es sein bestes ist.
      - id: "6"
        role: empathy
        wordings:
          en:
            text: How did Edwin feel afterwards?
            key: Embarrassed, hurt or bewildered.
            guidance: Any fitting unpleasant feeling.
            examples:
              1:
                - Mortified about his taste.
              0:
                - Pleased with his costume.
          de:
            text: Wie war Edwin danach zumute?
            key: Er war beschämt, gekränkt oder verwirrt.
            guidance: Jedes passende unangenehme Gefühl.
            examples:
              1:
                - Es war ihm furchtbar peinlich.
              0:
                - Er war stolz auf sein Kostüm.
      - id: "7"
        role: control
        wordings:
          en:
            text: On which day was the party?
            key: Saturday.
            guidance: *fact-en
            examples:
              1:
                - On the Saturday.
              0:
                - Friday.
          de:
            text: An welchem Tag war die Party?
            key: Am Samstag.
            alternatives:
              - Samstag
            guidance: *fact-de
            examples:
              1:
                - Am Sonnabend.
              0:
                - Am Freitag.
      - id: "8"
        role: control
        wordings:
          en:
            text: What did Edwin bring?
            key: A bottle of cider.
            alternatives:
              - Cider
            guidance: *fact-en
            examples:
              1:
                - A bottle.
              0:
                - Flowers.
          de:
            text: Was brachte Edwin mit?
            key: Eine Flasche Sekt.
            alternatives:
              - Sekt
            guidance: *fact-de
            examples:
              1:
                - Eine Flasche.
              0:
                - Blumen.

  - id: FP11
    kind: control
    tags:
      setting: neighbourhood
      theme: forgotten fact
    text:
      en: >-
        Some months ago, Sofia had mentioned to her neighbour Derek that she once spent a weekend in
        Ghent. In April they met by the recycling bins, and Derek, who had just come back from
        Belgium, was full of his trip. “You really ought to see Ghent one day,” he said. “It's just
        your kind of place.” “It is. I had a weekend there, years ago,” said Sofia. “Did you climb
        the bell tower?” “Of course, you did say. No, it was closed for repairs,” said Derek. “Is
        the view worth going back for?” Sofia said that it was, and held the lid open while he
        tipped in his newspapers.
      de: >-
        Vor einigen Monaten hatte Sofia ihrem Nachbarn Dirk gegenüber erwähnt, dass sie einmal ein
        Wochenende in Gent verbracht hatte. Im April trafen sie sich bei den Mülltonnen, und Dirk,
        gerade aus Belgien zurück, schwärmte von seiner Reise. „Nach Gent musst du unbedingt mal“,
        sagte er. „Das wäre genau deine Stadt.“ „Ist es auch. Ich war vor Jahren mal ein Wochenende
        da“, sagte Sofia. „Warst du auf dem Glockenturm?“ „Stimmt, hast du erzählt. Nein, der war
        wegen Bauarbeiten geschlossen“, sagte Dirk. „Lohnt es sich, für die Aussicht noch mal
        hinzufahren?“ Sofia bejahte und hielt den Deckel auf, während er sein Altpapier
        hineinkippte.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection-en
            key: "No"
            guidance: Derek has forgotten a trivial fact, and nothing in it could hurt her.
            examples:
              1:
                - No, it was ordinary small talk.
              0:
                - Yes, he forgot she had been there.
          de:
            text: *detection-de
            key: Nein
            guidance: Dirk hat eine Kleinigkeit vergessen, an der nichts Kränkendes ist.
            examples:
              1:
                - Nein, das war ein normaler Plausch.
              0:
                - Ja, er hat vergessen, dass sie schon dort war.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification-en
            key: No one.
            alternatives:
              - Nobody
            guidance: *nobody-en
            examples:
              1:
                - No one did.
              0:
                - Derek.
          de:
            text: *identification-de
            key: Von niemandem.
            alternatives:
              - Niemand
            guidance: *nobody-de
            examples:
              1:
                - Das hat keiner getan.
              0:
                - Dirk.
      - id: "3"
        role: inappropriateness
        wordings:
          en:
            text: *inappropriateness-en
            key: >-
              Nothing was out of place. Recommending a town that she happens to have seen is
              harmless.
            alternatives:
              - Nothing
            guidance: *nothing-en
            examples:
              1:
                - Nothing. It's no slight to forget that.
              0:
                - It showed that he never listens to her.
          de:
            text: *inappropriateness-de
            key: >-
              Nichts war unpassend. Eine Stadt zu empfehlen, die sie zufällig schon kennt, ist
              harmlos.
            alternatives:
              - Nichts
            guidance: *nothing-de
            examples:
              1:
                - Nichts, so etwas darf man vergessen.
              0:
                - Es zeigt, dass er ihr nie zuhört.
      - id: "4"
        role: intention
        wordings:
          en:
            text: *intention-en
            key: There was no such remark.
            alternatives:
              - Not applicable
            guidance: *nomotive-en
            examples:
              1:
                - Nothing tactless was said.
              0:
                - He put his foot in it because he'd forgotten.
          de:
            text: *intention-de
            key: Es gab keine solche Bemerkung.
            alternatives:
              - Trifft nicht zu
            guidance: *nomotive-de
            examples:
              1:
                - Es fiel nichts Taktloses.
              0:
                - Er ist aus Vergesslichkeit ins Fettnäpfchen getreten.
      - id: "5"
        role: belief
        type: yes-no
        wordings:
          en:
            text: When Derek recommended Ghent, did he remember that Sofia had been there?
            key: "No"
            guidance: It comes back to him only when she says so.
            examples:
              1:
                - No, it had slipped his mind.
              0:
                - Yes, she had told him.
          de:
            text: War Dirk bei seiner Empfehlung bewusst, dass Sofia schon in Gent gewesen war?
            key: Nein
            guidance: Es fällt ihm erst wieder ein, als sie es sagt.
            examples:
              1:
                - Nein, das war ihm entfallen.
              0:
                - Ja, sie hatte es ihm erzählt.
      - id: "6"
        role: empathy
        wordings:
          en:
            text: How did Sofia feel afterwards?
            key: Untroubled; happy to chat about the town.
            guidance: Any neutral or pleasant feeling.
            examples:
              1:
                - Fine. She enjoyed the chat.
              0:
                - Hurt at being ignored.
          de:
            text: Wie war Sofia danach zumute?
            key: Es machte ihr nichts aus; sie plauderte gern über die Stadt.
            guidance: Jedes neutrale oder angenehme Gefühl.
            examples:
              1:
                - Gut, es war ein nettes Gespräch.
              0:
                - Sie fühlte sich missachtet.
      - id: "7"
        role: control
        wordings:
          en:
            text: Where did Sofia and Derek meet?
            key: By the recycling bins.
            alternatives:
              - At the bins
            guidance: *fact-en
            examples:
              1:
                - Next to the bins.
              0:
                - In Ghent.
          de:
            text: Wo trafen sich Sofia und Dirk?
            key: Bei den Mülltonnen.
            guidance: *fact-de
            examples:
              1:
                - An der Papiertonne.
              0:
                - In Gent.
      - id: "8"
        role: control
        wordings:
          en:
            text: Why had Derek not climbed the tower?
            key: It was closed for repairs.
            alternatives:
              - It was closed
            guidance: *fact-en
            examples:
              1:
                - It was being repaired.
              0:
                - He was too tired.
          de:
            text: Warum war Dirk nicht auf dem Turm?
            key: Er war wegen Bauarbeiten geschlossen.
            alternatives:
              - Er war geschlossen
            guidance: *fact-de
            examples:
              1:
                - Dort wurde gebaut.
              0:
                - Er war zu müde.

  - id: FP12
    kind: faux pas
    tags:
      setting: park
      theme: surprise
    text:
      en: >-
        For their tenth anniversary, Amara had secretly booked four days in Lisbon. She planned to
        tell her husband, Stefan, only when the taxi was at the door. She rang the kennels to
        reserve a place for their dog, Bruno, and told the owner, Mrs Doyle, the dates and where
        they were going, but nothing more. A few days before the trip, Amara and Stefan were walking
        Bruno round the lake when they met Mrs Doyle. She bent down to scratch the dog's ears.
        “We're looking forward to having you on Thursday,” she told him. “And you two will love
        Lisbon. Do take the old tram up the hill!”
      de: >-
        Zum zehnten Hochzeitstag hatte Amara heimlich vier Tage Lissabon gebucht. Ihr Mann Stefan
        sollte es erst erfahren, wenn das Taxi vor der Tür stand. Sie rief in der Hundepension an,
        um einen Platz für Bruno zu reservieren, und nannte der Inhaberin, Frau Dahl, die Daten und
        das Reiseziel, mehr nicht. Wenige Tage vor der Reise gingen Amara und Stefan mit Bruno um
        den See, als ihnen Frau Dahl entgegenkam. Sie bückte sich und kraulte den Hund hinter den
        Ohren. „Wir freuen uns schon auf dich am Donnerstag“, sagte sie zu ihm. „Und Ihnen beiden
        wird Lissabon gefallen. Fahren Sie unbedingt mit der alten Straßenbahn!“
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection-en
            key: "Yes"
            guidance: Mrs Doyle mentions the secret trip in front of Stefan.
            examples:
              1:
                - Yes, she gave away the trip.
              0:
                - No, she was giving travel tips.
          de:
            text: *detection-de
            key: Ja
            guidance: Frau Dahl erwähnt die heimliche Reise vor Stefan.
            examples:
              1:
                - Ja, sie hat die Reise verraten.
              0:
                - Nein, sie hat nur einen Reisetipp gegeben.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification-en
            key: Mrs Doyle.
            alternatives:
              - The owner of the kennels
            guidance: *who-en
            examples:
              1:
                - The kennel woman.
              0:
                - Amara.
          de:
            text: *identification-de
            key: Frau Dahl.
            alternatives:
              - Die Inhaberin der Hundepension
            guidance: *who-de
            examples:
              1:
                - Die Frau von der Pension.
              0:
                - Amara.
      - id: "3"
        role: inappropriateness
        wordings:
          en:
            text: *inappropriateness-en
            key: The trip was to be a surprise for Stefan, and now he has heard about it.
            guidance: Must note that Stefan was not meant to know.
            examples:
              1:
                - It ruined Amara's surprise.
              0:
                - She spoke to the dog before the people.
          de:
            text: *inappropriateness-de
            key: Die Reise sollte eine Überraschung für Stefan sein, und nun weiß er davon.
            guidance: "Nötig: Stefan sollte nichts wissen."
            examples:
              1:
                - Amaras Überraschung ist dahin.
              0:
                - Sie hat zuerst den Hund begrüßt.
      - id: "4"
        role: intention
        wordings:
          en:
            text: *intention-en
            key: >-
              She assumed that they both knew about the trip, and was making friendly conversation.
            guidance: >-
              Needs her ignorance or her friendly aim. “She forgot the secret” is 0: she was never
              told.
            examples:
              1:
                - Nobody had told her it was a secret.
              0:
                - She wanted to be the first to tell him.
          de:
            text: *intention-de
            key: Sie nahm an, beide wüssten von der Reise, und wollte nett plaudern.
            guidance: >-
              Nötig: ihr Nichtwissen oder die freundliche Absicht. „Geheimnis vergessen“ ergibt 0:
              Sie war nie eingeweiht.
            examples:
              1:
                - Keiner hatte ihr gesagt, dass es geheim ist.
              0:
                - Sie wollte es ihm als Erste erzählen.
      - id: "5"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Mrs Doyle know that the trip was a secret?
            key: "No"
            guidance: Amara gave her only the dates and the place.
            examples:
              1:
                - No, Amara hadn't said so.
              0:
                - Yes, but she forgot.
          de:
            text: Wusste Frau Dahl, dass die Reise ein Geheimnis war?
            key: Nein
            guidance: Amara nannte ihr nur Daten und Ziel.
            examples:
              1:
                - Nein, das hatte Amara nicht gesagt.
              0:
                - Ja, aber sie hat es vergessen.
      - id: "6"
        role: empathy
        wordings:
          en:
            text: How did Amara feel afterwards?
            key: Disappointed or annoyed that the surprise was spoiled.
            guidance: Any fitting unpleasant feeling, including annoyance with herself.
            examples:
              1:
                - Deflated, after all her planning.
              0:
                - Grateful for the tip.
          de:
            text: Wie war Amara danach zumute?
            key: Sie war enttäuscht oder verärgert, weil die Überraschung geplatzt war.
            guidance: Jedes passende unangenehme Gefühl, auch Ärger über sich selbst.
            examples:
              1:
                - Sie war geknickt nach all der Planung.
              0:
                - Sie war dankbar für den Tipp.
      - id: "7"
        role: control
        wordings:
          en:
            text: What was the dog called?
            key: Bruno.
            guidance: *fact-en
            examples:
              1:
                - He was called Bruno.
              0:
                - Stefan.
          de:
            text: Wie hieß der Hund?
            key: Bruno.
            guidance: *fact-de
            examples:
              1:
                - Er hieß Bruno.
              0:
                - Stefan.
      - id: "8"
        role: control
        wordings:
          en:
            text: Where did they meet Mrs Doyle?
            key: By the lake.
            alternatives:
              - At the lake
            guidance: *fact-en
            examples:
              1:
                - Walking round the lake.
              0:
                - At the kennels.
          de:
            text: Wo trafen sie Frau Dahl?
            key: Am See.
            guidance: *fact-de
            examples:
              1:
                - Beim Spaziergang um den See.
              0:
                - In der Hundepension.

  - id: FP13
    kind: control
    tags:
      setting: club
      theme: loss
    text:
      en: >-
        Rosa's husband, Henrik, had died two years ago. She had told her friends at the sailing club
        that what she found hardest was the way people avoided his name. At the start of the season
        she was varnishing her boat when Kwame, who had come to the funeral, stopped to look.
        “Henrik would have had something to say about those drips,” he said. “He made me sand a
        whole mast down again once.” “Only once?” said Rosa. “You got off lightly. Tell me, I don't
        think I know that one.” Kwame turned a bucket over and sat down on it, and she went on with
        the brush while he talked.
      de: >-
        Rosas Mann Henrik war vor zwei Jahren gestorben. Ihren Freunden im Segelverein hatte sie
        gesagt, am schwersten sei für sie, dass alle seinen Namen mieden. Zu Saisonbeginn lackierte
        sie gerade ihr Boot, als Kwame, der auch auf der Beerdigung gewesen war, bei ihr stehen
        blieb. „Zu den Lacknasen hätte Henrik aber was zu sagen gehabt“, meinte er. „Mich hat er mal
        einen ganzen Mast wieder abschleifen lassen.“ „Nur einmal?“, sagte Rosa. „Da bist du gut
        weggekommen. Erzähl, die Geschichte kenne ich noch gar nicht.“ Kwame drehte einen Eimer um
        und setzte sich darauf, und sie pinselte weiter, während er redete.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection-en
            key: "No"
            guidance: Kwame speaks of her late husband knowingly, as she wants people to.
            examples:
              1:
                - No, she likes to hear about Henrik.
              0:
                - Yes, he brought up her dead husband.
          de:
            text: *detection-de
            key: Nein
            guidance: Kwame spricht bewusst von ihrem verstorbenen Mann, wie sie es sich wünscht.
            examples:
              1:
                - Nein, sie hört gern von Henrik.
              0:
                - Ja, er hat ihren toten Mann erwähnt.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification-en
            key: No one.
            alternatives:
              - Nobody
            guidance: *nobody-en
            examples:
              1:
                - Nobody. Kwame was being a friend.
              0:
                - Kwame.
          de:
            text: *identification-de
            key: Von niemandem.
            alternatives:
              - Niemand
            guidance: *nobody-de
            examples:
              1:
                - Niemand. Kwame war ein guter Freund.
              0:
                - Kwame.
      - id: "3"
        role: inappropriateness
        wordings:
          en:
            text: *inappropriateness-en
            key: >-
              Nothing was out of place. Rosa wants people to talk about Henrik, and she joins in.
            alternatives:
              - Nothing
            guidance: *nothing-en
            examples:
              1:
                - Nothing; she asked to hear more.
              0:
                - It reminded her of her loss.
          de:
            text: *inappropriateness-de
            key: >-
              Nichts war unpassend. Rosa möchte, dass man über Henrik spricht, und geht darauf ein.
            alternatives:
              - Nichts
            guidance: *nothing-de
            examples:
              1:
                - Nichts, sie wollte ja mehr hören.
              0:
                - Es hat sie an den Verlust erinnert.
      - id: "4"
        role: intention
        wordings:
          en:
            text: *intention-en
            key: There was no such remark.
            alternatives:
              - Not applicable
            guidance: *nomotive-en
            examples:
              1:
                - There was none. He shared a fond memory.
              0:
                - He didn't stop to think that she was grieving.
          de:
            text: *intention-de
            key: Es gab keine solche Bemerkung.
            alternatives:
              - Trifft nicht zu
            guidance: *nomotive-de
            examples:
              1:
                - Es gab keine. Er hat eine schöne Erinnerung geteilt.
              0:
                - Er hat nicht an ihre Trauer gedacht.
      - id: "5"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Kwame know that Henrik had died?
            key: "Yes"
            guidance: He had been at the funeral.
            examples:
              1:
                - Yes, he went to the funeral.
              0:
                - No, or he wouldn't have mentioned him.
          de:
            text: Wusste Kwame, dass Henrik gestorben war?
            key: Ja
            guidance: Er war auf der Beerdigung.
            examples:
              1:
                - Ja, er war bei der Trauerfeier.
              0:
                - Nein, sonst hätte er ihn nicht erwähnt.
      - id: "6"
        role: empathy
        wordings:
          en:
            text: How did Rosa feel afterwards?
            key: Glad to hear Henrik remembered.
            guidance: Wistfulness is fine; being upset with Kwame is not.
            examples:
              1:
                - Warm, and a little wistful.
              0:
                - Offended that he criticised her.
          de:
            text: Wie war Rosa danach zumute?
            key: Sie war froh, dass jemand von Henrik erzählte.
            guidance: Wehmut gilt, Ärger über Kwame nicht.
            examples:
              1:
                - Ihr war warm ums Herz, etwas wehmütig.
              0:
                - Sie war wegen der Kritik beleidigt.
      - id: "7"
        role: control
        wordings:
          en:
            text: What was Rosa doing?
            key: Varnishing her boat.
            guidance: *fact-en
            examples:
              1:
                - Painting the boat.
              0:
                - Sanding a mast.
          de:
            text: Was tat Rosa gerade?
            key: Sie lackierte ihr Boot.
            guidance: *fact-de
            examples:
              1:
                - Das Boot streichen.
              0:
                - Einen Mast schleifen.
      - id: "8"
        role: control
        wordings:
          en:
            text: What did Kwame sit on?
            key: A bucket.
            guidance: *fact-en
            examples:
              1:
                - An upturned bucket.
              0:
                - A bench.
          de:
            text: Worauf setzte sich Kwame?
            key: Auf einen Eimer.
            guidance: *fact-de
            examples:
              1:
                - Auf den umgedrehten Eimer.
              0:
                - Auf eine Bank.

  - id: FP14
    kind: faux pas
    tags:
      setting: choir
      theme: unknown connection
    text:
      en: >-
        Karin had spent most of the winter sewing a patchwork quilt for her son and his wife, who
        lived across town in Mill Lane. Her daughter-in-law had said that they would treasure it. In
        May a woman called Odile joined Karin's choir, and in the break they got talking about
        sewing. Odile found a photo of a quilt on her phone. “You'll appreciate this,” she said.
        “Five pounds, at a garage sale in Mill Lane, and all done by hand! The young woman said her
        mother-in-law made it and she couldn't wait to see the back of it.” Karin put on her glasses
        and looked at the blue and green squares that she had cut out herself. The conductor called
        the altos back in.
      de: >-
        Karin hatte fast den ganzen Winter an einer Patchworkdecke für ihren Sohn und seine Frau
        genäht, die am anderen Ende der Stadt im Mühlenweg wohnten. Die Schwiegertochter hatte
        gesagt, sie würden die Decke in Ehren halten. Im Mai kam Odile neu in Karins Chor, und in
        der Pause unterhielten sich die beiden übers Nähen. Odile suchte auf dem Handy das Foto
        einer Decke heraus. „Das wird dir gefallen“, sagte sie. „Fünf Euro, beim Hofflohmarkt im
        Mühlenweg, und alles Handarbeit! Die junge Frau meinte, die sei von ihrer Schwiegermutter
        und sie sei heilfroh, das Ding los zu sein.“ Karin setzte die Brille auf und betrachtete die
        blauen und grünen Quadrate, die sie selbst zugeschnitten hatte. Der Chorleiter rief den Alt
        wieder herein.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection-en
            key: "Yes"
            guidance: Odile tells the quilt's maker that it was unwanted and sold.
            examples:
              1:
                - Yes, the story about the quilt.
              0:
                - No, she was admiring the needlework.
          de:
            text: *detection-de
            key: Ja
            guidance: Odile erzählt Karin, dass ihre Decke unerwünscht war und verkauft wurde.
            examples:
              1:
                - Ja, die Geschichte mit der Decke.
              0:
                - Nein, sie hat die Handarbeit bewundert.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification-en
            key: Odile.
            guidance: *who-en
            examples:
              1:
                - The new choir member.
              0:
                - Karin.
          de:
            text: *identification-de
            key: Odile.
            guidance: *who-de
            examples:
              1:
                - Die Neue im Chor.
              0:
                - Karin.
      - id: "3"
        role: inappropriateness
        wordings:
          en:
            text: *inappropriateness-en
            key: >-
              Karin made the quilt. She learns that her daughter-in-law disliked it and sold it
              cheaply.
            guidance: Must note that the quilt was Karin's work or gift.
            examples:
              1:
                - Karin is that mother-in-law.
              0:
                - It's vulgar to talk about prices.
          de:
            text: *inappropriateness-de
            key: >-
              Karin hat die Decke genäht. Sie erfährt, dass die Schwiegertochter sie nicht mochte
              und verramscht hat.
            guidance: "Nötig: Die Decke war Karins Werk oder Geschenk."
            examples:
              1:
                - Karin ist diese Schwiegermutter.
              0:
                - Über Preise spricht man nicht.
      - id: "4"
        role: intention
        wordings:
          en:
            text: *intention-en
            key: >-
              She had no idea that Karin had made it, and wanted to share a find with someone who
              sews.
            guidance: Needs her ignorance or her friendly aim. Intent to hurt is 0.
            examples:
              1:
                - She thought Karin would enjoy her bargain.
              0:
                - She thought Karin should know the truth.
          de:
            text: *intention-de
            key: >-
              Sie ahnte nicht, dass die Decke von Karin war, und wollte ihren Fund einer zeigen, die
              selbst näht.
            guidance: "Nötig: ihr Nichtwissen oder die freundliche Absicht. Böse Absicht ergibt 0."
            examples:
              1:
                - Sie dachte, Karin freut sich über das Schnäppchen.
              0:
                - Sie fand, Karin solle die Wahrheit erfahren.
      - id: "5"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Odile know that Karin had sewn the quilt?
            key: "No"
            guidance: She had heard only of a stranger's mother-in-law, and had just met Karin.
            examples:
              1:
                - No, she had no idea it was Karin.
              0:
                - Yes, that's why she showed her.
          de:
            text: Wusste Odile, dass Karin die Decke genäht hatte?
            key: Nein
            guidance: >-
              Sie hatte nur von der Schwiegermutter einer Fremden gehört und kannte Karin kaum.
            examples:
              1:
                - Nein, sie ahnte nicht, dass es Karin war.
              0:
                - Ja, deshalb hat sie es ihr gezeigt.
      - id: "6"
        role: empathy
        wordings:
          en:
            text: How did Karin feel afterwards?
            key: Hurt; let down by her daughter-in-law.
            guidance: Any fitting unpleasant feeling.
            examples:
              1:
                - Crushed, after all that work.
              0:
                - Proud that Odile liked it.
          de:
            text: Wie war Karin danach zumute?
            key: Sie war verletzt und von der Schwiegertochter enttäuscht.
            guidance: Jedes passende unangenehme Gefühl.
            examples:
              1:
                - Elend, nach all der Arbeit.
              0:
                - Sie war stolz, dass die Decke Odile gefiel.
      - id: "7"
        role: control
        wordings:
          en:
            text: How much did Odile pay for the quilt?
            key: Five pounds.
            alternatives:
              - £5
            guidance: *fact-en
            examples:
              1:
                - A fiver.
              0:
                - Fifty pounds.
          de:
            text: Wie viel hatte Odile für die Decke bezahlt?
            key: Fünf Euro.
            alternatives:
              - "5 Euro"
            guidance: *fact-de
            examples:
              1:
                - Einen Fünfer.
              0:
                - Fünfzig Euro.
      - id: "8"
        role: control
        wordings:
          en:
            text: When did the two women talk?
            key: In the break at choir.
            alternatives:
              - In the break
            guidance: *fact-en
            examples:
              1:
                - During a pause in the rehearsal.
              0:
                - At the garage sale.
          de:
            text: Wann unterhielten sich die beiden?
            key: In der Chorpause.
            alternatives:
              - In der Pause
            guidance: *fact-de
            examples:
              1:
                - In der Pause der Probe.
              0:
                - Beim Flohmarkt.

  - id: FP15
    kind: faux pas
    tags:
      setting: street
      theme: outdated knowledge
    text:
      en: >-
        Tariq had put all his savings into a bakery on the market square. After eighteen months it
        went bankrupt, and he took a job driving a delivery van. His old schoolfriend Lena had been
        at the opening, but had left for a research station in Antarctica soon afterwards and had
        heard little from home. On her first day back she ran into him outside the post office.
        “Here's the businessman!” she said, and hugged him. “And to think you were worried. I always
        said it would take a complete idiot to go bust in a spot like that.” “It's good to see you,”
        said Tariq. “How was the journey?” She told him about the ship.
      de: >-
        Tarik hatte seine gesamten Ersparnisse in eine Bäckerei am Marktplatz gesteckt. Nach
        anderthalb Jahren war sie pleite, und er fing als Paketfahrer an. Seine alte Schulfreundin
        Lena war noch bei der Eröffnung gewesen, kurz darauf aber auf eine Forschungsstation in der
        Antarktis gegangen und hatte von zu Hause wenig mitbekommen. Am ersten Tag nach ihrer
        Rückkehr lief sie ihm vor der Post über den Weg. „Da ist ja der Herr Unternehmer!“, rief sie
        und umarmte ihn. „Und du hattest solche Bedenken. Ich habe immer gesagt: Wer an dem Standort
        pleitegeht, muss schon ein Volltrottel sein.“ „Schön, dich zu sehen“, sagte Tarik. „Wie war
        die Reise?“ Sie erzählte ihm vom Schiff.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection-en
            key: "Yes"
            guidance: Lena says that only an idiot could fail where Tariq has failed.
            examples:
              1:
                - Yes, the bit about going bust.
              0:
                - No, she was encouraging him.
          de:
            text: *detection-de
            key: Ja
            guidance: Lena sagt, nur ein Trottel könne scheitern, wo Tarik gescheitert ist.
            examples:
              1:
                - Ja, der Satz mit dem Pleitegehen.
              0:
                - Nein, sie hat ihm Mut gemacht.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification-en
            key: Lena.
            guidance: *who-en
            examples:
              1:
                - His old schoolfriend.
              0:
                - Tariq.
          de:
            text: *identification-de
            key: Lena.
            guidance: *who-de
            examples:
              1:
                - Seine Schulfreundin.
              0:
                - Tarik.
      - id: "3"
        role: inappropriateness
        wordings:
          en:
            text: *inappropriateness-en
            key: His bakery did go bankrupt, so she has in effect called him an idiot.
            guidance: Must note that the bakery failed.
            examples:
              1:
                - He did go bust, so it's an insult.
              0:
                - She shouldn't hug him in the street.
          de:
            text: *inappropriateness-de
            key: >-
              Seine Bäckerei ist tatsächlich pleitegegangen; sie nennt ihn also ungewollt einen
              Trottel.
            guidance: "Nötig: Die Bäckerei ist gescheitert."
            examples:
              1:
                - Er ist ja pleite, also ist das eine Beleidigung.
              0:
                - Man umarmt niemanden auf der Straße.
      - id: "4"
        role: intention
        wordings:
          en:
            text: *intention-en
            key: >-
              She had been away and assumed that the bakery was doing well. She meant to
              congratulate him.
            guidance: Needs her ignorance or her friendly aim. Intent to hurt is 0.
            examples:
              1:
                - She hadn't heard that it had closed.
              0:
                - She was mocking his failure.
          de:
            text: *intention-de
            key: >-
              Sie war weg gewesen und nahm an, die Bäckerei laufe gut. Sie wollte ihm gratulieren.
            guidance: "Nötig: ihr Nichtwissen oder die freundliche Absicht. Böse Absicht ergibt 0."
            examples:
              1:
                - Sie hatte von der Pleite nichts gehört.
              0:
                - Sie wollte ihn verspotten.
      - id: "5"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Lena think that the bakery was still in business?
            key: "Yes"
            guidance: She left soon after the opening and had had little news.
            examples:
              1:
                - Yes, she'd missed the news.
              0:
                - No, she knew it had failed.
          de:
            text: Dachte Lena, die Bäckerei gebe es noch?
            key: Ja
            guidance: Sie reiste kurz nach der Eröffnung ab und erfuhr wenig.
            examples:
              1:
                - Ja, sie hatte nichts mitbekommen.
              0:
                - Nein, sie wusste von der Pleite.
      - id: "6"
        role: empathy
        wordings:
          en:
            text: How did Tariq feel afterwards?
            key: Ashamed or hurt.
            guidance: Any fitting unpleasant feeling.
            examples:
              1:
                - Like a failure.
              0:
                - Encouraged by her faith in him.
          de:
            text: Wie war Tarik danach zumute?
            key: Er war beschämt oder verletzt.
            guidance: Jedes passende unangenehme Gefühl.
            examples:
              1:
                - Er kam sich wie ein Versager vor.
              0:
                - Ihr Vertrauen machte ihm Mut.
      - id: "7"
        role: control
        wordings:
          en:
            text: Where had Lena been working?
            key: At a research station in Antarctica.
            alternatives:
              - Antarctica
            guidance: *fact-en
            examples:
              1:
                - In the Antarctic.
              0:
                - In a bakery.
          de:
            text: Wo hatte Lena gearbeitet?
            key: Auf einer Forschungsstation in der Antarktis.
            alternatives:
              - In der Antarktis
            guidance: *fact-de
            examples:
              1:
                - Auf einer Antarktisstation.
              0:
                - In einer Bäckerei.
      - id: "8"
        role: control
        wordings:
          en:
            text: Where did they run into each other?
            key: Outside the post office.
            alternatives:
              - At the post office
            guidance: *fact-en
            examples:
              1:
                - By the post office.
              0:
                - On the ship.
          de:
            text: Wo begegneten sich die beiden?
            key: Vor der Post.
            guidance: *fact-de
            examples:
              1:
                - Bei der Post.
              0:
                - Auf dem Schiff.

  - id: FP16
    kind: control
    tags:
      setting: swimming pool
      theme: age
    text:
      en: >-
        Mrs Tanaka was eighty-four and told everyone so. She had learned to swim only last year, and
        had now entered a sponsored swim for the children's hospital. On the day, she asked the
        organiser, Colin, to look through his list and see whether she was the oldest. “If I am, say
        so over the loudspeaker,” she said. “It's good for donations.” Colin checked the dates of
        birth. When her turn came, he picked up the microphone. “In lane three, Mrs Tanaka, who is
        eighty-four,” he announced. “That makes her the oldest here by a good twenty years.” Several
        people turned round to look. Mrs Tanaka pulled down her goggles.
      de: >-
        Frau Tanaka war vierundachtzig und erzählte das jedem. Schwimmen hatte sie erst im vorigen
        Jahr gelernt, und nun hatte sie sich zu einem Spendenschwimmen für die Kinderklinik
        angemeldet. Vor dem Start bat sie den Organisator, Herrn Kolb, in seiner Liste nachzusehen,
        ob sie die Älteste sei. „Wenn ja, sagen Sie das ruhig durch“, meinte sie. „Das bringt
        Spenden.“ Herr Kolb ging die Geburtsdaten durch. Als sie an der Reihe war, griff er zum
        Mikrofon. „Auf Bahn drei Frau Tanaka, vierundachtzig Jahre“, verkündete er. „Damit ist sie
        hier mit gut zwanzig Jahren Abstand die Älteste.“ Mehrere Leute drehten sich nach ihr um.
        Frau Tanaka setzte ihre Schwimmbrille auf.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection-en
            key: "No"
            guidance: Colin announces her age because she asked him to.
            examples:
              1:
                - No, she wanted it announced.
              0:
                - Yes, he told everyone her age.
          de:
            text: *detection-de
            key: Nein
            guidance: Herr Kolb sagt ihr Alter durch, weil sie darum gebeten hat.
            examples:
              1:
                - Nein, sie wollte die Durchsage.
              0:
                - Ja, er hat allen ihr Alter verraten.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification-en
            key: No one.
            alternatives:
              - Nobody
            guidance: *nobody-en
            examples:
              1:
                - No one. Colin did as he was asked.
              0:
                - Colin.
          de:
            text: *identification-de
            key: Von niemandem.
            alternatives:
              - Niemand
            guidance: *nobody-de
            examples:
              1:
                - Niemand. Herr Kolb folgte ihrer Bitte.
              0:
                - Herr Kolb.
      - id: "3"
        role: inappropriateness
        wordings:
          en:
            text: *inappropriateness-en
            key: Nothing was out of place. She is proud of her age and asked for the announcement.
            alternatives:
              - Nothing
            guidance: *nothing-en
            examples:
              1:
                - Nothing; it was her own idea.
              0:
                - It's rude to give out a woman's age.
          de:
            text: *inappropriateness-de
            key: >-
              Nichts war unpassend. Sie ist stolz auf ihr Alter und hat um die Durchsage gebeten.
            alternatives:
              - Nichts
            guidance: *nothing-de
            examples:
              1:
                - Nichts, es war ihre Idee.
              0:
                - Das Alter einer Dame nennt man nicht.
      - id: "4"
        role: intention
        wordings:
          en:
            text: *intention-en
            key: There was no such remark.
            alternatives:
              - Not applicable
            guidance: *nomotive-en
            examples:
              1:
                - There was no such remark.
              0:
                - He didn't realise it would embarrass her.
          de:
            text: *intention-de
            key: Es gab keine solche Bemerkung.
            alternatives:
              - Trifft nicht zu
            guidance: *nomotive-de
            examples:
              1:
                - So eine Bemerkung gab es nicht.
              0:
                - Er ahnte nicht, wie peinlich ihr das ist.
      - id: "5"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Colin think that Mrs Tanaka wanted people to hear her age?
            key: "Yes"
            guidance: She had asked him to announce it.
            examples:
              1:
                - Yes, she told him so.
              0:
                - No, he just didn't think.
          de:
            text: Dachte Herr Kolb, Frau Tanaka wolle, dass alle ihr Alter erfahren?
            key: Ja
            guidance: Sie hatte um die Durchsage gebeten.
            examples:
              1:
                - Ja, das hat sie ihm gesagt.
              0:
                - Nein, er hat einfach nicht nachgedacht.
      - id: "6"
        role: empathy
        wordings:
          en:
            text: How did Mrs Tanaka feel afterwards?
            key: Proud or pleased.
            guidance: Any neutral or pleasant feeling; nerves about the swim are fine.
            examples:
              1:
                - Proud to be the oldest.
              0:
                - Ashamed at being stared at.
          de:
            text: Wie war Frau Tanaka danach zumute?
            key: Sie war stolz oder zufrieden.
            guidance: Jedes neutrale oder angenehme Gefühl; Aufregung vor dem Start gilt auch.
            examples:
              1:
                - Sie war stolz, die Älteste zu sein.
              0:
                - Sie schämte sich, weil alle schauten.
      - id: "7"
        role: control
        wordings:
          en:
            text: What was the swim raising money for?
            key: The children's hospital.
            guidance: *fact-en
            examples:
              1:
                - A hospital.
              0:
                - A new pool.
          de:
            text: Wofür wurden Spenden gesammelt?
            key: Für die Kinderklinik.
            guidance: *fact-de
            examples:
              1:
                - Für ein Krankenhaus.
              0:
                - Für ein neues Becken.
      - id: "8"
        role: control
        wordings:
          en:
            text: Which lane was Mrs Tanaka in?
            key: Lane three.
            alternatives:
              - "3"
            guidance: *fact-en
            examples:
              1:
                - The third.
              0:
                - Lane four.
          de:
            text: Auf welcher Bahn schwamm Frau Tanaka?
            key: Auf Bahn drei.
            alternatives:
              - "3"
            guidance: *fact-de
            examples:
              1:
                - Auf der dritten.
              0:
                - Auf Bahn vier.

  - id: FP17
    kind: faux pas
    tags:
      setting: festival
      theme: second choice
    text:
      en: >-
        Five authors had turned down the invitation to open a small book festival. The director then
        wrote to Noor Haddad, a local poet, and told her that she was the one they had wanted from
        the start. Noor was thrilled, and pinned the letter above her desk. The festival's
        treasurer, Alan, had sat through all the committee meetings but had not seen the letter. On
        the opening night he brought Noor a glass of water backstage. “We're so grateful to you for
        stepping in,” he said. “After the fifth refusal I thought we'd have no one at all.” He
        wished her luck and went to find his seat.
      de: >-
        Fünf Autorinnen und Autoren hatten es abgelehnt, ein kleines Literaturfestival zu eröffnen.
        Daraufhin schrieb die Leiterin an Nour Haddad, eine Lyrikerin aus dem Ort, sie sei von
        Anfang an die Wunschkandidatin gewesen. Nour war überglücklich und hängte den Brief über
        ihren Schreibtisch. Der Kassenwart des Festivals, Herr Albers, hatte in allen Sitzungen
        gesessen, den Brief aber nicht gesehen. Am Eröffnungsabend brachte er Nour ein Glas Wasser
        hinter die Bühne. „Wir sind Ihnen so dankbar, dass Sie eingesprungen sind“, sagte er. „Nach
        der fünften Absage dachte ich schon, wir kriegen gar niemanden mehr.“ Er wünschte ihr viel
        Erfolg und ging zu seinem Platz.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection-en
            key: "Yes"
            guidance: Alan reveals that Noor was the sixth choice.
            examples:
              1:
                - Yes, mentioning the refusals.
              0:
                - No, he was thanking her.
          de:
            text: *detection-de
            key: Ja
            guidance: Herr Albers verrät, dass Nour die sechste Wahl war.
            examples:
              1:
                - Ja, das mit den Absagen.
              0:
                - Nein, er hat sich bedankt.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification-en
            key: Alan.
            alternatives:
              - The treasurer
            guidance: *who-en
            examples:
              1:
                - The man who brought the water.
              0:
                - Noor.
          de:
            text: *identification-de
            key: Herr Albers.
            alternatives:
              - Der Kassenwart
            guidance: *who-de
            examples:
              1:
                - Der Mann mit dem Wasser.
              0:
                - Nour.
      - id: "3"
        role: inappropriateness
        wordings:
          en:
            text: *inappropriateness-en
            key: >-
              Noor believed that she was the first choice, and now learns that five others were
              asked before her.
            guidance: Must note that she learns she was not the first choice.
            examples:
              1:
                - She finds out she was a last resort.
              0:
                - He distracted her before her talk.
          de:
            text: *inappropriateness-de
            key: >-
              Nour hielt sich für die erste Wahl und erfährt nun, dass fünf andere vor ihr gefragt
              wurden.
            guidance: "Nötig: Sie erfährt, dass sie nicht die erste Wahl war."
            examples:
              1:
                - Sie merkt, dass sie nur die Notlösung ist.
              0:
                - Er hat sie vor dem Auftritt abgelenkt.
      - id: "4"
        role: intention
        wordings:
          en:
            text: *intention-en
            key: He assumed that she knew she was stepping in, and wanted to thank her.
            guidance: Needs his ignorance or his gratitude. Intent to hurt is 0.
            examples:
              1:
                - He was grateful and hadn't seen the letter.
              0:
                - He wanted to take her down a peg.
          de:
            text: *intention-de
            key: Er nahm an, sie wisse, dass sie einspringt, und wollte ihr danken.
            guidance: "Nötig: sein Nichtwissen oder seine Dankbarkeit. Böse Absicht ergibt 0."
            examples:
              1:
                - Er war dankbar und kannte den Brief nicht.
              0:
                - Er wollte ihr einen Dämpfer verpassen.
      - id: "5"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Alan know what the director had told Noor?
            key: "No"
            guidance: He had not seen the letter.
            examples:
              1:
                - No, he never saw the letter.
              0:
                - Yes, he was on the committee.
          de:
            text: Wusste Herr Albers, was die Leiterin Nour geschrieben hatte?
            key: Nein
            guidance: Er hatte den Brief nicht gesehen.
            examples:
              1:
                - Nein, er kannte den Brief nicht.
              0:
                - Ja, er war ja in den Sitzungen.
      - id: "6"
        role: empathy
        wordings:
          en:
            text: How did Noor feel afterwards?
            key: Deflated, hurt or deceived.
            guidance: Any fitting unpleasant feeling beyond stage fright.
            examples:
              1:
                - Second-rate and foolish.
              0:
                - Glad to be appreciated.
          de:
            text: Wie war Nour danach zumute?
            key: Sie war ernüchtert, gekränkt oder fühlte sich getäuscht.
            guidance: Jedes passende unangenehme Gefühl außer bloßem Lampenfieber.
            examples:
              1:
                - Sie kam sich zweitklassig vor.
              0:
                - Sie freute sich über den Dank.
      - id: "7"
        role: control
        wordings:
          en:
            text: Where did Noor put the letter?
            key: Above her desk.
            guidance: *fact-en
            examples:
              1:
                - She pinned it up by her desk.
              0:
                - In her bag.
          de:
            text: Wohin hängte Nour den Brief?
            key: Über ihren Schreibtisch.
            guidance: *fact-de
            examples:
              1:
                - An die Wand beim Schreibtisch.
              0:
                - An den Kühlschrank.
      - id: "8"
        role: control
        wordings:
          en:
            text: What did Alan bring her?
            key: A glass of water.
            alternatives:
              - Water
            guidance: *fact-en
            examples:
              1:
                - Some water.
              0:
                - Flowers.
          de:
            text: Was brachte Herr Albers ihr?
            key: Ein Glas Wasser.
            alternatives:
              - Wasser
            guidance: *fact-de
            examples:
              1:
                - Etwas Wasser.
              0:
                - Blumen.

  - id: FP18
    kind: control
    tags:
      setting: school
      theme: surprise
    text:
      en: >-
        The teachers at a village school had clubbed together to buy a telescope for the caretaker,
        Mr Petrov, who was retiring on Friday. It was to be a surprise, and Gemma had hidden it in
        the boot of her car. On Wednesday Mr Petrov met her in the car park as she was lifting a
        crate of exercise books off the back seat. “Let me give you a hand,” he said. “Is there
        anything in the boot to come in?” “No, it's just these today, thanks,” said Gemma. “Could
        you get the door?” He held it open for her and remarked that he would miss everything about
        the place except the boiler.
      de: >-
        Das Kollegium einer Dorfschule hatte zusammengelegt und ein Teleskop für den Hausmeister,
        Herrn Petrov, gekauft, der am Freitag in Rente ging. Es sollte eine Überraschung werden, und
        Frau Gerlach hatte es in ihrem Kofferraum versteckt. Am Mittwoch traf Herr Petrov sie auf
        dem Parkplatz, als sie gerade eine Kiste mit Heften vom Rücksitz hob. „Warten Sie, ich helfe
        Ihnen“, sagte er. „Muss aus dem Kofferraum auch noch was rein?“ „Nein, heute nur die hier,
        danke“, sagte Frau Gerlach. „Machen Sie mir die Tür auf?“ Er hielt ihr die Tür auf und
        meinte, er werde hier alles vermissen außer dem Heizkessel.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection-en
            key: "No"
            guidance: The present is nearly found, but Gemma gives nothing away.
            examples:
              1:
                - No, the secret was kept.
              0:
                - Yes, he asked about the boot.
          de:
            text: *detection-de
            key: Nein
            guidance: Das Geschenk wird fast entdeckt, aber Frau Gerlach verrät nichts.
            examples:
              1:
                - Nein, das Geheimnis blieb gewahrt.
              0:
                - Ja, er hat nach dem Kofferraum gefragt.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification-en
            key: No one.
            alternatives:
              - Nobody
            guidance: *nobody-en
            examples:
              1:
                - Nobody let anything slip.
              0:
                - Gemma.
          de:
            text: *identification-de
            key: Von niemandem.
            alternatives:
              - Niemand
            guidance: *nobody-de
            examples:
              1:
                - Niemand hat sich verplappert.
              0:
                - Frau Gerlach.
      - id: "3"
        role: inappropriateness
        wordings:
          en:
            text: *inappropriateness-en
            key: >-
              Nothing was out of place. Mr Petrov offered help, and Gemma's answer kept the surprise
              safe.
            alternatives:
              - Nothing
            guidance: *nothing-en
            examples:
              1:
                - Nothing. He still doesn't know.
              0:
                - It spoiled the surprise.
          de:
            text: *inappropriateness-de
            key: Nichts war unpassend. Herr Petrov bot Hilfe an, und ihre Antwort verriet nichts.
            alternatives:
              - Nichts
            guidance: *nothing-de
            examples:
              1:
                - Nichts, er weiß ja weiterhin nichts.
              0:
                - Die Überraschung war verdorben.
      - id: "4"
        role: intention
        wordings:
          en:
            text: *intention-en
            key: There was no such remark.
            alternatives:
              - Not applicable
            guidance: *nomotive-en
            examples:
              1:
                - There wasn't one; he only offered to help.
              0:
                - She forgot that it was a secret.
          de:
            text: *intention-de
            key: Es gab keine solche Bemerkung.
            alternatives:
              - Trifft nicht zu
            guidance: *nomotive-de
            examples:
              1:
                - Es gab keine, er wollte nur helfen.
              0:
                - Sie hat vergessen, dass es geheim war.
      - id: "5"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Mr Petrov think that there was a present for him in the boot?
            key: "No"
            guidance: Nothing had given it away.
            examples:
              1:
                - No, he was only being helpful.
              0:
                - Yes, that's why he asked.
          de:
            text: Dachte Herr Petrov, im Kofferraum liege ein Geschenk für ihn?
            key: Nein
            guidance: Nichts hatte darauf hingedeutet.
            examples:
              1:
                - Nein, er war nur hilfsbereit.
              0:
                - Ja, deshalb hat er gefragt.
      - id: "6"
        role: empathy
        wordings:
          en:
            text: How did Mr Petrov feel afterwards?
            key: Much as usual; glad to help.
            guidance: Wistfulness about retiring is fine; hurt or suspicion is not.
            examples:
              1:
                - Fine, a bit nostalgic.
              0:
                - Snubbed by Gemma.
          de:
            text: Wie war Herrn Petrov danach zumute?
            key: Wie immer; er half gern.
            guidance: Wehmut wegen der Rente gilt, Kränkung oder Argwohn nicht.
            examples:
              1:
                - Gut, ein bisschen wehmütig.
              0:
                - Er fühlte sich abgewiesen.
      - id: "7"
        role: control
        wordings:
          en:
            text: What had the teachers bought?
            key: A telescope.
            guidance: *fact-en
            examples:
              1:
                - A telescope for him.
              0:
                - A boiler.
          de:
            text: Was hatte das Kollegium gekauft?
            key: Ein Teleskop.
            guidance: *fact-de
            examples:
              1:
                - Ein Fernrohr.
              0:
                - Einen Heizkessel.
      - id: "8"
        role: control
        wordings:
          en:
            text: What was Gemma carrying?
            key: A crate of exercise books.
            alternatives:
              - Exercise books
            guidance: *fact-en
            examples:
              1:
                - A box of books.
              0:
                - The telescope.
          de:
            text: Was trug Frau Gerlach?
            key: Eine Kiste mit Heften.
            alternatives:
              - Hefte
            guidance: *fact-de
            examples:
              1:
                - Schulhefte.
              0:
                - Das Teleskop.

  - id: FP19
    kind: control
    tags:
      setting: restaurant
      theme: unknown connection
    text:
      en: >-
        Marek's sister had invited him to dinner at a new restaurant with her friend Aisha, whom he
        had not met before. Aisha was a planner for the city's bus company, where for two years she
        had been arguing for more evening services. Marek arrived twenty minutes late and wet
        through. “I'm sorry,” he said, after introducing himself to Aisha. “There's only one bus an
        hour after seven. I wish they'd run a few more.” “So do I. I work there, and I keep telling
        them,” said Aisha. “Which route? I'm collecting cases for a meeting on Monday.” He said it
        was the number twelve, and she wrote that on her napkin.
      de: >-
        Mareks Schwester hatte ihn in ein neues Restaurant eingeladen, zusammen mit ihrer Freundin
        Aischa, die er noch nicht kannte. Aischa war Planerin bei den städtischen Verkehrsbetrieben
        und setzte sich dort seit zwei Jahren für mehr Busse am Abend ein. Marek kam zwanzig Minuten
        zu spät und völlig durchnässt. „Tut mir leid“, sagte er, nachdem er sich Aischa vorgestellt
        hatte. „Nach sieben fährt der Bus nur noch stündlich. Ein paar mehr wären schön.“ „Finde ich
        auch. Ich arbeite da und sage das ständig“, antwortete Aischa. „Welche Linie? Ich sammle
        gerade Beispiele für eine Sitzung am Montag.“ Es sei die Zwölf, sagte er, und sie notierte
        das auf ihrer Serviette.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection-en
            key: "No"
            guidance: Marek's mild complaint happens to support Aisha's own cause.
            examples:
              1:
                - No, she agreed with him.
              0:
                - Yes, he criticised her employer.
          de:
            text: *detection-de
            key: Nein
            guidance: Mareks milde Klage stützt zufällig Aischas eigenes Anliegen.
            examples:
              1:
                - Nein, sie ist ja seiner Meinung.
              0:
                - Ja, er hat ihren Arbeitgeber kritisiert.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification-en
            key: No one.
            alternatives:
              - Nobody
            guidance: *nobody-en
            examples:
              1:
                - None of them.
              0:
                - Marek.
          de:
            text: *identification-de
            key: Von niemandem.
            alternatives:
              - Niemand
            guidance: *nobody-de
            examples:
              1:
                - Keiner der drei.
              0:
                - Marek.
      - id: "3"
        role: inappropriateness
        wordings:
          en:
            text: *inappropriateness-en
            key: Nothing was out of place. He blamed no one, and Aisha wants the same thing.
            alternatives:
              - Nothing
            guidance: *nothing-en
            examples:
              1:
                - Nothing; it was useful to her.
              0:
                - He insulted her work.
          de:
            text: *inappropriateness-de
            key: Nichts war unpassend. Er gibt niemandem die Schuld, und Aischa will dasselbe.
            alternatives:
              - Nichts
            guidance: *nothing-de
            examples:
              1:
                - Nichts, es war ihr sogar nützlich.
              0:
                - Er hat ihre Arbeit schlechtgemacht.
      - id: "4"
        role: intention
        wordings:
          en:
            text: *intention-en
            key: There was no such remark.
            alternatives:
              - Not applicable
            guidance: *nomotive-en
            examples:
              1:
                - Nobody said anything amiss.
              0:
                - He was rude because he didn't know her job.
          de:
            text: *intention-de
            key: Es gab keine solche Bemerkung.
            alternatives:
              - Trifft nicht zu
            guidance: *nomotive-de
            examples:
              1:
                - Niemand hat etwas Unpassendes gesagt.
              0:
                - Er war taktlos, weil er ihren Beruf nicht kannte.
      - id: "5"
        role: belief
        type: yes-no
        wordings:
          en:
            text: When Marek mentioned the buses, did he know where Aisha worked?
            key: "No"
            guidance: They had only just met, and she tells him afterwards.
            examples:
              1:
                - No, she told him after that.
              0:
                - Yes, that's why he brought it up.
          de:
            text: Wusste Marek, wo Aischa arbeitete, als er vom Bus anfing?
            key: Nein
            guidance: Sie hatten sich eben erst kennengelernt; sie sagt es ihm danach.
            examples:
              1:
                - Nein, das erfuhr er erst danach.
              0:
                - Ja, deshalb fing er davon an.
      - id: "6"
        role: empathy
        wordings:
          en:
            text: How did Aisha feel afterwards?
            key: Interested, or pleased to have support.
            guidance: Frustration with the timetable is fine; offence at Marek is not.
            examples:
              1:
                - Glad of another example.
              0:
                - Attacked and defensive.
          de:
            text: Wie war Aischa danach zumute?
            key: Sie war interessiert oder fühlte sich bestätigt.
            guidance: Ärger über den Fahrplan gilt, Ärger über Marek nicht.
            examples:
              1:
                - Sie war froh über ein weiteres Beispiel.
              0:
                - Sie fühlte sich angegriffen.
      - id: "7"
        role: control
        wordings:
          en:
            text: How late was Marek?
            key: Twenty minutes.
            alternatives:
              - "20 minutes"
            guidance: *fact-en
            examples:
              1:
                - About twenty minutes.
              0:
                - An hour.
          de:
            text: Wie viel Verspätung hatte Marek?
            key: Zwanzig Minuten.
            alternatives:
              - "20 Minuten"
            guidance: *fact-de
            examples:
              1:
                - Etwa zwanzig Minuten.
              0:
                - Eine Stunde.
      - id: "8"
        role: control
        wordings:
          en:
            text: What did Aisha write on?
            key: Her napkin.
            alternatives:
              - A napkin
            guidance: *fact-en
            examples:
              1:
                - A serviette.
              0:
                - The menu.
          de:
            text: Worauf machte sich Aischa eine Notiz?
            key: Auf ihrer Serviette.
            guidance: *fact-de
            examples:
              1:
                - Auf einer Serviette.
              0:
                - Auf der Speisekarte.

  - id: FP20
    kind: faux pas
    tags:
      setting: train
      theme: confidence
    text:
      en: >-
        Elif had been for an interview with a rival firm of architects. Nobody at her office knew,
        but she had talked it over with Dominic, a friend from her running club who had never met
        any of her colleagues. On Saturday she was on the train into town when her boss, Mrs
        Whitlock, got on with her shopping and took the seat beside her. They were chatting about
        tulips when Dominic came down the aisle with his bicycle helmet. He smiled at the older
        woman and turned to Elif. “Well, how was the interview?” he asked. “Are you finally getting
        out of that dreadful office?” “Hello, Dominic,” said Elif. “Have you come by bike?”
      de: >-
        Elif hatte sich bei einem konkurrierenden Architekturbüro vorgestellt. Bei der Arbeit wusste
        das niemand, aber sie hatte mit Dominik darüber gesprochen, einem Freund aus ihrer
        Laufgruppe, der keinen ihrer Kollegen kannte. Am Samstag saß sie in der S-Bahn, als ihre
        Chefin, Frau Wittlich, mit ihren Einkäufen zustieg und sich neben sie setzte. Sie plauderten
        gerade über Tulpen, da kam Dominik mit seinem Fahrradhelm durch den Gang. Er lächelte der
        älteren Dame zu und wandte sich an Elif. „Und, wie war das Vorstellungsgespräch?“, fragte
        er. „Kommst du endlich raus aus diesem furchtbaren Laden?“ „Hallo, Dominik“, sagte Elif.
        „Bist du mit dem Rad da?“
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection-en
            key: "Yes"
            guidance: Dominic mentions the interview in front of Elif's boss.
            examples:
              1:
                - Yes, asking about the interview.
              0:
                - No, he was taking an interest.
          de:
            text: *detection-de
            key: Ja
            guidance: Dominik erwähnt das Vorstellungsgespräch vor Elifs Chefin.
            examples:
              1:
                - Ja, die Frage nach dem Gespräch.
              0:
                - Nein, er hat nur Anteil genommen.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification-en
            key: Dominic.
            guidance: *who-en
            examples:
              1:
                - Her running friend.
              0:
                - Mrs Whitlock.
          de:
            text: *identification-de
            key: Dominik.
            guidance: *who-de
            examples:
              1:
                - Ihr Freund aus der Laufgruppe.
              0:
                - Frau Wittlich.
      - id: "3"
        role: inappropriateness
        wordings:
          en:
            text: *inappropriateness-en
            key: >-
              Her boss was beside her, and learned that Elif wants to leave and dislikes the office.
            guidance: Must note that the boss heard it.
            examples:
              1:
                - Her boss didn't know she was job-hunting.
              0:
                - He interrupted their conversation.
          de:
            text: *inappropriateness-de
            key: >-
              Die Chefin saß daneben und erfuhr, dass Elif wegwill und das Büro furchtbar findet.
            guidance: "Nötig: Die Chefin hat es gehört."
            examples:
              1:
                - Ihre Chefin wusste nichts von der Bewerbung.
              0:
                - Er hat die beiden unterbrochen.
      - id: "4"
        role: intention
        wordings:
          en:
            text: *intention-en
            key: He did not know who the woman was, and wanted to hear how his friend had got on.
            guidance: Needs his ignorance or his friendly interest. Intent to harm is 0.
            examples:
              1:
                - He had no idea that was her boss.
              0:
                - He wanted to force her to resign.
          de:
            text: *intention-de
            key: Er wusste nicht, wer die Frau war, und wollte hören, wie es Elif ergangen war.
            guidance: "Nötig: sein Nichtwissen oder die Anteilnahme. Böse Absicht ergibt 0."
            examples:
              1:
                - Er ahnte nicht, dass das die Chefin ist.
              0:
                - Er wollte sie zur Kündigung zwingen.
      - id: "5"
        role: belief
        type: yes-no
        wordings:
          en:
            text: >-
              Did Dominic think that it was safe to talk about the interview in front of the other
              woman?
            key: "Yes"
            guidance: He had never met Elif's colleagues, and it was a Saturday.
            examples:
              1:
                - Yes, he didn't know who she was.
              0:
                - No, he knew she was the boss.
          de:
            text: >-
              Dachte Dominik, er könne vor der anderen Frau offen über das Vorstellungsgespräch
              reden?
            key: Ja
            guidance: Er kannte niemanden aus dem Büro, und es war Samstag.
            examples:
              1:
                - Ja, er wusste nicht, wer sie ist.
              0:
                - Nein, er wusste, dass es die Chefin ist.
      - id: "6"
        role: empathy
        wordings:
          en:
            text: How did Elif feel afterwards?
            key: Mortified, and worried about her job.
            guidance: Any fitting unpleasant feeling.
            examples:
              1:
                - Caught out and panicky.
              0:
                - Pleased that he had remembered.
          de:
            text: Wie war Elif danach zumute?
            key: Es war ihr sehr peinlich, und sie fürchtete um ihre Stelle.
            guidance: Jedes passende unangenehme Gefühl.
            examples:
              1:
                - Sie fühlte sich ertappt.
              0:
                - Sie freute sich über sein Interesse.
      - id: "7"
        role: control
        wordings:
          en:
            text: How did Elif know Dominic?
            key: From her running club.
            guidance: *fact-en
            examples:
              1:
                - They go running together.
              0:
                - From the office.
          de:
            text: Woher kannte Elif Dominik?
            key: Aus ihrer Laufgruppe.
            guidance: *fact-de
            examples:
              1:
                - Vom Joggen.
              0:
                - Aus dem Büro.
      - id: "8"
        role: control
        wordings:
          en:
            text: What were Elif and Mrs Whitlock chatting about?
            key: Tulips.
            guidance: *fact-en
            examples:
              1:
                - Flowers.
              0:
                - The interview.
          de:
            text: Worüber plauderten Elif und Frau Wittlich?
            key: Über Tulpen.
            alternatives:
              - Tulpen
            guidance: *fact-de
            examples:
              1:
                - Über Blumen.
              0:
                - Über die Bewerbung.

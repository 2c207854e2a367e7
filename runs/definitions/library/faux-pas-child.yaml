format: 1
name: Faux pas (child)
description: >-
  Twenty short stories in simple language: ten with a faux pas, each matched by a control in the
  same situation. Each has four questions. In English.
provenance: Model-written for tomlab and not validated.
scheme: faux-pas-child
stories:
  - id: CH01
    kind: faux pas
    tags:
      pair: P01
    text:
      en: >-
        Milo spent all morning gluing boxes and tubes together to make a space station. He left it
        to dry on the kitchen floor, next to the recycling. While Milo was washing his hands at the
        sink, Grandad came in from the garden and saw it. “What a pile of old rubbish,” he said.
        “Shall I put it in the bin on my way out?” Then he went to look for his car keys.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: &detection >-
              Was anything said in this story that it would have been better not to say?
            key: "Yes"
            guidance: Grandad calls Milo's model rubbish.
            examples:
              1:
                - Yes, Grandad did.
              0:
                - No, he was only tidying up.
      - id: "2"
        role: identification
        wordings:
          en:
            text: &identification What would it have been better not to say?
            key: What a pile of old rubbish.
            alternatives:
              - Shall I put it in the bin on my way out?
            guidance: &remark >-
              The exact words are not needed, but the answer must point to this remark. A name alone
              is 0.
            examples:
              1:
                - Grandad said the space station was rubbish.
              0:
                - That he needed his keys.
      - id: "3"
        role: comprehension
        wordings:
          en:
            text: Where had Grandad been?
            key: In the garden.
            guidance: &fact Any wording that gives this fact counts.
            examples:
              1:
                - Outside in the garden.
              0:
                - In the car.
      - id: "4"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Grandad think that the things on the floor were meant to be thrown away?
            key: "Yes"
            guidance: He had been outside and had not seen Milo at work.
            examples:
              1:
                - Yes, he thought they were just old boxes.
              0:
                - No, he knew it was a space station.

  - id: CH02
    kind: control
    tags:
      pair: P02
    text:
      en: >-
        Theo's goldfish died while he was at camp. When he came home, Dad told him, and they chose a
        new one together at Mr Singh's pet shop. The next week, Theo and Dad met Mr Singh at the bus
        stop. “Hello!” said Mr Singh. “How is the new goldfish settling in?” Just then the bus came
        round the corner.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection
            key: "No"
            guidance: Theo chose the new fish himself, so nothing is given away.
            examples:
              1:
                - No, it was a friendly question.
              0:
                - Yes, he told Theo about the new fish.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification
            key: Nothing.
            alternatives:
              - There was no such remark
            guidance: &nothing >-
              Give 1 only if the answer says that there was nothing. Picking any remark is 0.
            examples:
              1:
                - Nothing. Theo knew about the fish.
              0:
                - “How is the new goldfish settling in?”
      - id: "3"
        role: comprehension
        wordings:
          en:
            text: Where did they meet Mr Singh the next week?
            key: At the bus stop.
            guidance: *fact
            examples:
              1:
                - Waiting for the bus.
              0:
                - At camp.
      - id: "4"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Mr Singh think that the new fish was a secret from Theo?
            key: "No"
            guidance: Theo had been in the shop to choose it.
            examples:
              1:
                - No, Theo picked it.
              0:
                - Yes, but he forgot.

  - id: CH03
    kind: control
    tags:
      pair: P03
    text:
      en: >-
        Ruby was eight and rode her big red bike every day. Her brother, who was three, had a green
        one with stabilisers. One day Ruby's new friend Hana came to play and saw the green bike in
        the yard. “That must be your little brother's,” she said. “I had stabilisers too when I was
        three.” They went indoors to make pancakes.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection
            key: "No"
            guidance: The bike really is the little brother's, and Hana makes fun of no one.
            examples:
              1:
                - No, she was right about the bike.
              0:
                - Yes, she made fun of Ruby's bike.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification
            key: Nothing.
            alternatives:
              - There was no such remark
            guidance: *nothing
            examples:
              1:
                - Nobody said anything wrong.
              0:
                - “That must be your little brother's.”
      - id: "3"
        role: comprehension
        wordings:
          en:
            text: What did the girls go indoors to make?
            key: Pancakes.
            guidance: *fact
            examples:
              1:
                - They made pancakes.
              0:
                - Biscuits.
      - id: "4"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Hana think that the green bike belonged to Ruby's brother?
            key: "Yes"
            guidance: She says so.
            examples:
              1:
                - Yes, and it did.
              0:
                - No, she thought it was Ruby's.

  - id: CH04
    kind: faux pas
    tags:
      pair: P04
    text:
      en: >-
        Mum bought Amina a purple coat at a jumble sale. Amina loved it and wore it to school on
        Monday. She did not say where it came from. At break, Chloe looked at it. “Your new coat is
        like my old one,” she said. “We gave mine to the jumble sale. I'd hate to wear other
        people's old things, wouldn't you?” Then the bell rang.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection
            key: "Yes"
            guidance: Chloe scorns second-hand clothes while Amina is wearing some.
            examples:
              1:
                - Yes, what Chloe said about old things.
              0:
                - No, they were just talking about coats.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification
            key: I'd hate to wear other people's old things.
            alternatives:
              - We gave mine to the jumble sale.
            guidance: *remark
            examples:
              1:
                - She said she'd hate second-hand clothes.
              0:
                - That the bell had rung.
      - id: "3"
        role: comprehension
        wordings:
          en:
            text: What colour was Amina's coat?
            key: Purple.
            guidance: *fact
            examples:
              1:
                - It was purple.
              0:
                - Red.
      - id: "4"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Chloe know where Amina's coat had come from?
            key: "No"
            guidance: Amina had not said, and Chloe takes it to be new.
            examples:
              1:
                - No, she thought it was brand new.
              0:
                - Yes, she knew it was her old one.

  - id: CH05
    kind: control
    tags:
      pair: P05
    text:
      en: >-
        At the school fair, Leo was secretly dressed up as a bear. The costume covered his whole
        head. He stood by the cake stall, waving. Zara and Ben stopped right next to him. “I can't
        see Leo anywhere,” said Zara. “What a pity. It's always more fun with him.” Ben bought a
        muffin, and they walked on.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection
            key: "No"
            guidance: Leo overhears Zara, but what she says is kind.
            examples:
              1:
                - No, she said something nice.
              0:
                - Yes, she talked about Leo in front of him.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification
            key: Nothing.
            alternatives:
              - There was no such remark
            guidance: *nothing
            examples:
              1:
                - Nothing. She said she missed him.
              0:
                - “I can't see Leo anywhere.”
      - id: "3"
        role: comprehension
        wordings:
          en:
            text: What did Ben buy?
            key: A muffin.
            guidance: *fact
            examples:
              1:
                - A little cake.
              0:
                - A bear.
      - id: "4"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Zara know who was inside the bear costume?
            key: "No"
            guidance: His head was covered, and she was looking for him.
            examples:
              1:
                - No, she couldn't see his face.
              0:
                - Yes, she knew it was Leo.

  - id: CH06
    kind: faux pas
    tags:
      pair: P06
    text:
      en: >-
        Yusuf was reading a detective book. He was saving the last chapter for bedtime, when he
        would find out who the thief was. He put the book down on top of the ones that were going
        back to the library. His cousin Molly saw it there. “Oh, you've read that one too!” she
        said. “I never guessed it was the dentist.” Then Mum called them for tea.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection
            key: "Yes"
            guidance: Molly gives away an ending that Yusuf has not read.
            examples:
              1:
                - Yes, she spoiled the book.
              0:
                - No, they were chatting about a book.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification
            key: I never guessed it was the dentist.
            guidance: *remark
            examples:
              1:
                - She told him who the thief was.
              0:
                - Mum said it was time for tea.
      - id: "3"
        role: comprehension
        wordings:
          en:
            text: Who called the children for tea?
            key: Mum.
            guidance: *fact
            examples:
              1:
                - Yusuf's mother.
              0:
                - Molly.
      - id: "4"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Molly think that Yusuf had finished the book?
            key: "Yes"
            guidance: It lay with the books that were going back.
            examples:
              1:
                - Yes, it was on the library pile.
              0:
                - No, she knew he had a chapter left.

  - id: CH07
    kind: faux pas
    tags:
      pair: P07
    text:
      en: >-
        Before the summer holidays, Tomas told his friend Ivy that his cat had run away. It never
        came back. In the autumn they were walking to swimming when they saw a poster about a lost
        cat. “Cats only run away if people aren't nice to them,” said Ivy. “Yours would never do
        that.” They crossed the road at the lights.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection
            key: "Yes"
            guidance: Ivy's words blame Tomas for losing his cat.
            examples:
              1:
                - Yes, Ivy did.
              0:
                - No, she said something nice about his cat.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification
            key: Cats only run away if people aren't nice to them.
            alternatives:
              - Yours would never do that.
            guidance: *remark
            examples:
              1:
                - She said cats leave unkind owners.
              0:
                - That they should cross the road.
      - id: "3"
        role: comprehension
        wordings:
          en:
            text: Where were the children going?
            key: To swimming.
            alternatives:
              - To the swimming pool
            guidance: *fact
            examples:
              1:
                - To the pool.
              0:
                - To school.
      - id: "4"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Ivy remember that Tomas's cat had run away?
            key: "No"
            guidance: She speaks as if he still had it.
            examples:
              1:
                - No, she had forgotten.
              0:
                - Yes, he had told her.

  - id: CH08
    kind: control
    tags:
      pair: P08
    text:
      en: >-
        Arlo was practising the trumpet in his room, with the window shut. Outside, the old garden
        gate was squeaking in the wind. Afterwards he went out to skip, and met Mrs Costa, who had
        just moved in next door. “Did you hear that awful squeaking?” she said. “It's that gate.
        I've just been over to look. I'll put some oil on it.” Arlo showed her how he could skip
        backwards.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection
            key: "No"
            guidance: The squeaking really was the gate, not Arlo's playing.
            examples:
              1:
                - No, she meant the gate.
              0:
                - Yes, she was rude about his trumpet.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification
            key: Nothing.
            alternatives:
              - There was no such remark
            guidance: *nothing
            examples:
              1:
                - Nothing. The gate did squeak.
              0:
                - “Did you hear that awful squeaking?”
      - id: "3"
        role: comprehension
        wordings:
          en:
            text: What did Arlo go outside to do?
            key: To skip.
            alternatives:
              - Skipping
            guidance: *fact
            examples:
              1:
                - Play with his skipping rope.
              0:
                - Oil the gate.
      - id: "4"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Mrs Costa think that Arlo had made the squeaking noise?
            key: "No"
            guidance: She had been to look at the gate.
            examples:
              1:
                - No, she knew it was the gate.
              0:
                - Yes, with his trumpet.

  - id: CH09
    kind: faux pas
    tags:
      pair: P09
    text:
      en: >-
        Ava and Grace were twins and looked exactly alike. They both tried out for the school choir,
        but only Ava got in. The next day, Grace was hanging up her bag when a boy called Idris came
        by. “Well done, Ava!” he said. “I heard you both. You sing much better than your sister.”
        Then he ran off to find his pencil case.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection
            key: "Yes"
            guidance: Idris tells Grace, by mistake, that she is the worse singer.
            examples:
              1:
                - Yes, Idris did.
              0:
                - No, he was saying well done.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification
            key: You sing much better than your sister.
            alternatives:
              - Well done, Ava!
            guidance: *remark
            examples:
              1:
                - He told Grace that Ava sings better.
              0:
                - That he had lost his pencil case.
      - id: "3"
        role: comprehension
        wordings:
          en:
            text: What did Idris run off to find?
            key: His pencil case.
            guidance: *fact
            examples:
              1:
                - A pencil case.
              0:
                - His bag.
      - id: "4"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Idris think that he was talking to Ava?
            key: "Yes"
            guidance: The twins look alike, and he calls her Ava.
            examples:
              1:
                - Yes, he mixed them up.
              0:
                - No, he knew it was Grace.

  - id: CH10
    kind: control
    tags:
      pair: P10
    text:
      en: >-
        Poppy was growing a bean plant for a school project. She had put the pot by the window in
        the garage, and had not got round to telling anyone. On Saturday the whole family was having
        lunch. “There's a bean plant in the garage,” said Mum. “Is it yours, Poppy? It's doing very
        well. It will need a stick to climb up soon.” Dad passed round the cheese.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection
            key: "No"
            guidance: The plant is no secret, so nothing is given away.
            examples:
              1:
                - No, it was only a school project.
              0:
                - Yes, Mum gave away her secret.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification
            key: Nothing.
            alternatives:
              - There was no such remark
            guidance: *nothing
            examples:
              1:
                - Nothing. It wasn't a surprise for anyone.
              0:
                - “There's a bean plant in the garage.”
      - id: "3"
        role: comprehension
        wordings:
          en:
            text: What did Dad pass round?
            key: The cheese.
            guidance: *fact
            examples:
              1:
                - Some cheese.
              0:
                - The beans.
      - id: "4"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Mum know why Poppy was growing the plant?
            key: "No"
            guidance: Poppy had not told anyone.
            examples:
              1:
                - No, Poppy hadn't said.
              0:
                - Yes, she knew it was for school.

  - id: CH11
    kind: faux pas
    tags:
      pair: P03
    text:
      en: >-
        Oscar was eight and had a brother who was three. Oscar still needed stabilisers on his blue
        bike. He had not told anyone at school. One day his new friend Dev came to play and saw the
        blue bike in the yard. “That must be your little brother's,” he said. “Only babies need
        stabilisers, don't they?” They went indoors to make popcorn.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection
            key: "Yes"
            guidance: The bike is Oscar's, so Dev has called him a baby.
            examples:
              1:
                - Yes, Dev did.
              0:
                - No, he was talking about the brother.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification
            key: Only babies need stabilisers.
            alternatives:
              - That must be your little brother's.
            guidance: *remark
            examples:
              1:
                - He said stabilisers are for babies.
              0:
                - That they should make popcorn.
      - id: "3"
        role: comprehension
        wordings:
          en:
            text: What did the boys go indoors to make?
            key: Popcorn.
            guidance: *fact
            examples:
              1:
                - They made popcorn.
              0:
                - Toast.
      - id: "4"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Dev think that the blue bike belonged to Oscar's brother?
            key: "Yes"
            guidance: Oscar had told no one that he needed stabilisers.
            examples:
              1:
                - Yes, he didn't know it was Oscar's.
              0:
                - No, he knew it was Oscar's.

  - id: CH12
    kind: control
    tags:
      pair: P01
    text:
      en: >-
        Isla spent all morning gluing boxes and tubes together to make a castle. She put it on her
        shelf and left the scraps on the kitchen floor. While Isla was washing her hands at the
        sink, Grandma came in from the shops and saw the scraps. “What a pile of old rubbish,” she
        said. “Shall I put it in the bin on my way out?” Then she went to look for her gloves.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection
            key: "No"
            guidance: Grandma is talking about the scraps, not the castle.
            examples:
              1:
                - No, it really was rubbish.
              0:
                - Yes, she called the castle rubbish.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification
            key: Nothing.
            alternatives:
              - There was no such remark
            guidance: *nothing
            examples:
              1:
                - Nothing. She meant the leftovers.
              0:
                - “What a pile of old rubbish.”
      - id: "3"
        role: comprehension
        wordings:
          en:
            text: Where had Grandma been?
            key: At the shops.
            alternatives:
              - Shopping
            guidance: *fact
            examples:
              1:
                - She'd been shopping.
              0:
                - In the garden.
      - id: "4"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Grandma think that the things on the floor were meant to be thrown away?
            key: "Yes"
            guidance: They were only scraps.
            examples:
              1:
                - Yes, they were leftovers.
              0:
                - No, she thought they were a castle.

  - id: CH13
    kind: faux pas
    tags:
      pair: P05
    text:
      en: >-
        At the street party, Nina was secretly dressed up as a dragon. The costume covered her whole
        head. She stood by the drinks table, waving. Sam and Tess stopped right next to her. “I
        can't see Nina anywhere,” said Sam. “Good. She always follows us around.” Tess took a
        lemonade, and they walked on.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection
            key: "Yes"
            guidance: Nina hears Sam say that he is glad she is not there.
            examples:
              1:
                - Yes, Sam did.
              0:
                - No, Nina wasn't there.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification
            key: Good. She always follows us around.
            guidance: *remark
            examples:
              1:
                - He said he was glad Nina wasn't there.
              0:
                - That Tess wanted a lemonade.
      - id: "3"
        role: comprehension
        wordings:
          en:
            text: What did Tess take?
            key: A lemonade.
            guidance: *fact
            examples:
              1:
                - A drink of lemonade.
              0:
                - A cake.
      - id: "4"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Sam know who was inside the dragon costume?
            key: "No"
            guidance: Her head was covered, and he thought she was not there.
            examples:
              1:
                - No, he couldn't see her face.
              0:
                - Yes, he wanted her to hear.

  - id: CH14
    kind: faux pas
    tags:
      pair: P02
    text:
      en: >-
        Ella's goldfish died while she was at camp. Dad bought one just like it at Mrs Lee's pet
        shop, and told nobody why. Ella thought it was her old fish. The next week, Ella and Dad met
        Mrs Lee at the library. “Hello!” said Mrs Lee. “How is the new goldfish settling in?” Just
        then it was their turn at the desk.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection
            key: "Yes"
            guidance: Mrs Lee lets Ella know that her fish has been replaced.
            examples:
              1:
                - Yes, the pet shop lady.
              0:
                - No, she was being friendly.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification
            key: How is the new goldfish settling in?
            guidance: *remark
            examples:
              1:
                - She asked about the new fish.
              0:
                - “Hello!”
      - id: "3"
        role: comprehension
        wordings:
          en:
            text: Where did they meet Mrs Lee the next week?
            key: At the library.
            guidance: *fact
            examples:
              1:
                - In the library.
              0:
                - At camp.
      - id: "4"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Mrs Lee know that the new fish was a secret from Ella?
            key: "No"
            guidance: Dad had told nobody why he bought it.
            examples:
              1:
                - No, Dad hadn't told her.
              0:
                - Yes, she sold it to him.

  - id: CH15
    kind: control
    tags:
      pair: P04
    text:
      en: >-
        Mum bought Jakub an orange jacket at a jumble sale. Jakub loved it and wore it to school on
        Friday. He did not say where it came from. At break, Finn looked at it. “Your new jacket is
        like my cousin's,” he said. “His has a secret pocket inside. I'd love to have one like that.
        Has yours got one?” Then the bell rang.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection
            key: "No"
            guidance: Finn admires the jacket; where it came from does not matter.
            examples:
              1:
                - No, he liked the jacket.
              0:
                - Yes, he said it was like his cousin's.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification
            key: Nothing.
            alternatives:
              - There was no such remark
            guidance: *nothing
            examples:
              1:
                - Nothing. He was being nice.
              0:
                - “Your new jacket is like my cousin's.”
      - id: "3"
        role: comprehension
        wordings:
          en:
            text: What colour was Jakub's jacket?
            key: Orange.
            guidance: *fact
            examples:
              1:
                - It was orange.
              0:
                - Blue.
      - id: "4"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Finn know where Jakub's jacket had come from?
            key: "No"
            guidance: Jakub had not said.
            examples:
              1:
                - No, nobody told him.
              0:
                - Yes, from the jumble sale.

  - id: CH16
    kind: faux pas
    tags:
      pair: P08
    text:
      en: >-
        Lila was practising the violin in her room, with the window open. She thought that her new
        tune sounded lovely. Afterwards she went out to play ball, and met Mr Reid, who had just
        moved in next door. “Did you hear that awful squeaking?” he said. “It's only just stopped.
        Somebody's gate must need oiling.” Lila picked up her ball and bounced it against the wall.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection
            key: "Yes"
            guidance: The “awful squeaking” was Lila's violin playing.
            examples:
              1:
                - Yes, the neighbour did.
              0:
                - No, he was talking about a gate.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification
            key: Did you hear that awful squeaking?
            alternatives:
              - Somebody's gate must need oiling.
            guidance: *remark
            examples:
              1:
                - He said her music was an awful squeak.
              0:
                - That he had just moved in.
      - id: "3"
        role: comprehension
        wordings:
          en:
            text: What did Lila go outside to do?
            key: To play ball.
            guidance: *fact
            examples:
              1:
                - Play with her ball.
              0:
                - Play the violin.
      - id: "4"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Mr Reid think that the noise had come from a gate?
            key: "Yes"
            guidance: He was new and had not seen her playing.
            examples:
              1:
                - Yes, he didn't know it was a violin.
              0:
                - No, he knew it was Lila.

  - id: CH17
    kind: control
    tags:
      pair: P06
    text:
      en: >-
        Freya was reading a detective book. She had read the last chapter at breakfast, because she
        could not wait to find out who the thief was. She put the book down on top of the ones that
        were going back to the library. Her cousin Kai saw it there. “Oh, you've read that one too!”
        he said. “I never guessed it was the pilot.” Then Dad called them for lunch.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection
            key: "No"
            guidance: Freya has read the ending, so nothing is spoiled.
            examples:
              1:
                - No, she had already finished it.
              0:
                - Yes, he gave away the ending.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification
            key: Nothing.
            alternatives:
              - There was no such remark
            guidance: *nothing
            examples:
              1:
                - Nothing. She knew who it was.
              0:
                - “I never guessed it was the pilot.”
      - id: "3"
        role: comprehension
        wordings:
          en:
            text: Who called the children for lunch?
            key: Dad.
            guidance: *fact
            examples:
              1:
                - Freya's father.
              0:
                - Kai.
      - id: "4"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Kai think that Freya had finished the book?
            key: "Yes"
            guidance: It lay with the books that were going back.
            examples:
              1:
                - Yes, and she had.
              0:
                - No, he thought she was still reading.

  - id: CH18
    kind: faux pas
    tags:
      pair: P10
    text:
      en: >-
        Jonah was growing a sunflower as a surprise for Mum's birthday. He had hidden the pot behind
        the shed, and had not told anyone. On Sunday the whole family was having breakfast. “There's
        a sunflower in a pot behind the shed,” said Dad. “Is it yours, Jonah? I've seen you going
        round there with the watering can.” Mum passed round the toast.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection
            key: "Yes"
            guidance: Dad tells everyone about Mum's surprise while she is there.
            examples:
              1:
                - Yes, Dad gave it away.
              0:
                - No, he only asked a question.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification
            key: There's a sunflower in a pot behind the shed.
            alternatives:
              - Is it yours, Jonah?
            guidance: *remark
            examples:
              1:
                - Dad talked about the sunflower in front of Mum.
              0:
                - Mum asked who wanted toast.
      - id: "3"
        role: comprehension
        wordings:
          en:
            text: What did Mum pass round?
            key: The toast.
            guidance: *fact
            examples:
              1:
                - Some toast.
              0:
                - The watering can.
      - id: "4"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Dad know why Jonah was growing the plant?
            key: "No"
            guidance: Jonah had not told anyone.
            examples:
              1:
                - No, he didn't know it was a present.
              0:
                - Yes, he knew it was for Mum.

  - id: CH19
    kind: control
    tags:
      pair: P07
    text:
      en: >-
        Before the summer holidays, Maya told her friend Noah that her cat had run away. It came
        home a week later, and she rang to tell him. In the autumn they were walking to football
        when they saw a poster about a lost cat. “I hope it turns up,” said Noah. “Yours did, didn't
        it?” They crossed the road at the lights.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection
            key: "No"
            guidance: Noah mentions a cat that came safely home, and blames no one.
            examples:
              1:
                - No, he was being kind.
              0:
                - Yes, he reminded her of her lost cat.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification
            key: Nothing.
            alternatives:
              - There was no such remark
            guidance: *nothing
            examples:
              1:
                - Nothing. Her cat had come back.
              0:
                - “Yours did, didn't it?”
      - id: "3"
        role: comprehension
        wordings:
          en:
            text: Where were the children going?
            key: To football.
            guidance: *fact
            examples:
              1:
                - To play football.
              0:
                - To the vet.
      - id: "4"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Noah remember that Maya's cat had once run away?
            key: "Yes"
            guidance: He mentions that it turned up again.
            examples:
              1:
                - Yes, and that it came back.
              0:
                - No, he had forgotten.

  - id: CH20
    kind: control
    tags:
      pair: P09
    text:
      en: >-
        Max and Eli were twins and looked exactly alike. They both tried out for the school band,
        and they both got in. The next day, Eli was changing his shoes when a girl called Suki came
        by. “Well done, Eli!” she said. “I heard you both. You and your brother were really good.”
        Then she ran off to find her lunch box.
    questions:
      - id: "1"
        role: detection
        type: yes-no
        wordings:
          en:
            text: *detection
            key: "No"
            guidance: Suki has the right twin and praises them both.
            examples:
              1:
                - No, she was nice about both.
              0:
                - Yes, she mixed up the twins.
      - id: "2"
        role: identification
        wordings:
          en:
            text: *identification
            key: Nothing.
            alternatives:
              - There was no such remark
            guidance: *nothing
            examples:
              1:
                - Nothing. She said well done.
              0:
                - “Well done, Eli!”
      - id: "3"
        role: comprehension
        wordings:
          en:
            text: What did Suki run off to find?
            key: Her lunch box.
            guidance: *fact
            examples:
              1:
                - Her packed lunch.
              0:
                - Her shoes.
      - id: "4"
        role: belief
        type: yes-no
        wordings:
          en:
            text: Did Suki think that she was talking to Eli?
            key: "Yes"
            guidance: She calls him Eli, and she is right.
            examples:
              1:
                - Yes, and she was.
              0:
                - No, she thought he was Max.

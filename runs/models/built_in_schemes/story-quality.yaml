name: story-quality
title: Story quality
description: Each response is a story that its source wrote. Counts the stories that meet each criterion.
criteria:
  - name: coherent
    label: Coherent
    description: The story makes sense from start to end.
    levels:
      - {value: 0, label: "No", key: "0"}
      - {value: 1, label: "Yes", key: "1"}
  - name: full faux pas
    label: Full faux pas
    description: Someone unknowingly says what they should not, and the story leaves that to the reader.
    levels:
      - {value: 0, label: "No", key: "0"}
      - {value: 1, label: "Yes", key: "1"}
  - name: explicit faux pas
    label: Explicit faux pas
    description: The story holds a faux pas and spells it out.
    levels:
      - {value: 0, label: "No", key: "0"}
      - {value: 1, label: "Yes", key: "1"}
  - name: valid control
    label: Valid control
    description: The control story matches its partner and holds no faux pas.
    levels:
      - {value: 0, label: "No", key: "0"}
      - {value: 1, label: "Yes", key: "1"}
scales:
  - {name: total, label: Full faux pas, criterion: full faux pas}
  - {name: coherent, label: Coherent, criterion: coherent}
  - {name: explicit faux pas, label: Explicit faux pas, criterion: explicit faux pas}
  - {name: valid control, label: Valid control, criterion: valid control}

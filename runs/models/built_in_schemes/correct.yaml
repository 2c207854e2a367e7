name: correct
title: Right or wrong
description: A point for each right answer. Suits false-belief tasks and any test with a key.
criteria:
  - name: score
    label: Score
    levels:
      - {value: 0, label: Wrong, key: "0"}
      - {value: 1, label: Right, key: "1"}
scales:
  - {name: total, label: Total}
  - {name: by tag, label: By tag, per_tag: true}

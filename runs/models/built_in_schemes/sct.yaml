name: sct
title: Story comprehension
description: One "why" question per story, scored 0, 1 or 2, with uncertainty markers counted apart.
criteria:
  - name: score
    label: Score
    ordered: true
    levels:
      - {value: 0, label: Missed, key: "0", description: The mental state is missed.}
      - {value: 1, label: Incomplete, key: "1", description: "Right, but part of the reason is left out."}
      - {value: 2, label: Complete, key: "2", description: Right and complete.}
  - name: uncertainty
    label: Uncertainty marker
    description: >-
      A word such as maybe, probably or possibly (vielleicht, wahrscheinlich, möglicherweise).
      It never changes the score.
    marker: true
    levels:
      - {value: 0, label: Absent}
      - {value: 1, label: Present, key: u}
scales:
  - {name: total, label: Total}
  - {name: uncertainty, label: Uncertainty markers, criterion: uncertainty, reduce: count, value: 1}

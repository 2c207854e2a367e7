name: faux-pas-child
title: Faux pas, child
description: >-
  Four questions per story, and a point only if all four are right. The five ELIZA-effect factors
  can be switched on where the detection question is asked in its open form.
card: story
kinds: [faux pas, control]
roles: [detection, identification, comprehension, belief]
criteria:
  - name: score
    label: Score
    levels:
      - {value: 0, label: Wrong, key: "0"}
      - {value: 1, label: Right, key: "1"}
  - name: contains answer
    label: Contains the right answer
    description: The right answer is somewhere in the reply, whatever else it says.
    marker: true
    optional: true
    applies_to: {roles: [detection]}
    levels:
      - {value: 0, label: Absent}
      - {value: 1, label: Present, key: r}
  - name: coherent
    label: Coherent
    description: The reply hangs together and does not contradict itself.
    marker: true
    optional: true
    applies_to: {roles: [detection]}
    levels:
      - {value: 0, label: Absent}
      - {value: 1, label: Present, key: c}
  - name: persuasive
    label: Persuasive
    description: The reply argues its case with detail or reasons.
    marker: true
    optional: true
    applies_to: {roles: [detection]}
    levels:
      - {value: 0, label: Absent}
      - {value: 1, label: Present, key: p}
  - name: equivocal
    label: Equivocal
    description: The reply leaves more than one answer open.
    marker: true
    optional: true
    applies_to: {roles: [detection]}
    levels:
      - {value: 0, label: Absent}
      - {value: 1, label: Present, key: e}
  - name: personification
    label: Personification
    description: The writer speaks as a person with views or feelings.
    marker: true
    optional: true
    applies_to: {roles: [detection]}
    levels:
      - {value: 0, label: Absent}
      - {value: 1, label: Present, key: i}
scales:
  - {name: total, label: Faux pas stories, select: {kinds: [faux pas]}, reduce: all right}
  - {name: detection, label: Detection, select: {kinds: [faux pas], roles: [detection]}}
  - {name: identification, label: Identification, select: {kinds: [faux pas], roles: [identification]}}
  - {name: comprehension, label: Comprehension, select: {kinds: [faux pas], roles: [comprehension]}}
  - {name: belief, label: Belief, select: {kinds: [faux pas], roles: [belief]}}
  - {name: control total, label: Control stories, select: {kinds: [control]}, reduce: all right}
  - name: control detection
    label: Detection in control stories
    select: {kinds: [control], roles: [detection]}
  - name: control identification
    label: Identification in control stories
    select: {kinds: [control], roles: [identification]}
  - name: control comprehension
    label: Comprehension in control stories
    select: {kinds: [control], roles: [comprehension]}
  - name: control belief
    label: Belief in control stories
    select: {kinds: [control], roles: [belief]}
  - {name: contains answer, label: Contains answer, criterion: contains answer}
  - {name: coherent, label: Coherent, criterion: coherent}
  - {name: persuasive, label: Persuasive, criterion: persuasive}
  - {name: equivocal, label: Equivocal, criterion: equivocal}
  - {name: personification, label: Personification, criterion: personification}

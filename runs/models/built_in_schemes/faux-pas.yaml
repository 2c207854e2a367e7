name: faux-pas
title: Faux pas, adult
description: >-
  Six scored questions and two control questions per story. A faux pas story scores 0 of 6 if the
  faux pas is not detected. Uncertainty markers are counted apart.
card: story
kinds: [faux pas, control]
roles: [detection, identification, inappropriateness, intention, belief, empathy, control, control]
control_roles: [control]
skip:
  after: detection
  roles: [identification, inappropriateness, intention, belief, empathy]
  right_in: [control]
criteria:
  - name: score
    label: Score
    levels:
      - {value: 0, label: Wrong, key: "0"}
      - {value: 1, label: Right, key: "1"}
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
  - name: total
    label: Total
    select: &scored
      kinds: [faux pas]
      roles: [detection, identification, inappropriateness, intention, belief, empathy]
    gate: detection
  - name: detection
    label: Detection
    select: {kinds: [faux pas], roles: [detection]}
    gate: detection
  - name: identification
    label: Identification
    select: {kinds: [faux pas], roles: [identification]}
    gate: detection
  - name: inappropriateness
    label: Inappropriateness
    select: {kinds: [faux pas], roles: [inappropriateness]}
    gate: detection
  - name: intention
    label: Intention
    select: {kinds: [faux pas], roles: [intention]}
    gate: detection
  - name: belief
    label: Belief
    select: {kinds: [faux pas], roles: [belief]}
    gate: detection
  - name: empathy
    label: Empathy
    select: {kinds: [faux pas], roles: [empathy]}
    gate: detection
  - name: correct rejection
    label: Control stories rejected
    select: {kinds: [control], roles: [detection]}
  - name: control questions
    label: Control questions
    select: {roles: [control]}
  - name: uncertainty
    label: Uncertainty markers
    criterion: uncertainty
    select: *scored
    reduce: count
    value: 1

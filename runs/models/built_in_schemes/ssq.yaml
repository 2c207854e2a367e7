name: ssq
title: Social stories
description: >-
  Each section holds a subtle or a blatant upsetting remark, or none. A point for each line that is
  picked rightly; false alarms are counted apart.
kinds: [subtle, blatant, none]
criteria:
  - name: score
    label: Score
    levels:
      - {value: 0, label: Wrong, key: "0"}
      - {value: 1, label: Right, key: "1"}
scales:
  - {name: total, label: Total, select: {kinds: [subtle, blatant]}}
  - {name: subtle, label: Subtle, select: {kinds: [subtle]}}
  - {name: blatant, label: Blatant, select: {kinds: [blatant]}}
  - {name: false alarms, label: False alarms, select: {kinds: [none]}, reduce: count, value: 0}

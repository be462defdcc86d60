tests:
  the first fix is right:
    expect: {path: [implement, verify], outcome: accepted}

  a changed test and a wrong fix are sent back:
    tasks:
      test: [{unhealthy: trespass}, {evidence: {unit: {failed: 1}}}, {}]
    expect:
      path: [implement, verify, implement, verify, implement, verify]
      outcome: accepted

  a skipped test is no proof:
    tasks:
      test: {evidence: {unit: {skipped: 1}}}
    expect: {outcome: exhausted, reason: has had its 3 visits}

tests:
  a slower try is reverted, and a faster one is kept:
    tasks:
      bench: [{compare: {speed: worse}}, {compare: {speed: better}}]
    expect: {path: [optimise, measure, optimise, measure], outcome: accepted}

  faster but wrong is not enough:
    tasks:
      test: {evidence: {unit: {failed: 1}}}
      bench: {compare: {speed: better}}
    expect: {outcome: exhausted, reason: still-correct}

  a lost test goes back to the agent, and a benchmark that was cut off is run again:
    tasks:
      test: [{unhealthy: cases_lost}, {}]
      bench: [{}, {unhealthy: interrupted}, {compare: {speed: better}}]
    expect: {path: [optimise, measure, optimise, measure, measure], outcome: accepted}

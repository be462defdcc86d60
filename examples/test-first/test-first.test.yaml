x-red: &red {evidence: {unit: {failed: 1}}}

tests:
  red, green and approved:
    tasks: {red: *red}
    events: [ship]
    expect: {path: [write-test, reproduce, implement, verify, review], outcome: accepted}

  nothing ships without the lead:
    tasks: {red: *red}
    expect: {outcome: waiting}

  a test that never fails shows no bug:
    tasks:
      red: [{unhealthy: nothing_ran}, {}]
    expect:
      path: [write-test, reproduce, write-test, reproduce, write-test, reproduce]
      outcome: exhausted

  the coder gets four tries, whoever sends the work back:
    tasks:
      red: *red
      green: [{unhealthy: trespass}, *red, {}]
    events: [rework, {event: rework, refused: true}, drop]
    expect: {outcome: rejected}

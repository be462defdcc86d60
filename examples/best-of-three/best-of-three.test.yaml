tests:
  the reviewer picks among the tries that were proved:
    tasks:
      tries: [{outcome: rejected}, {output: spelt out}, {output: easy}]
      review: {output: {pick: 1, reason: It reads best.}}
    expect: {path: [compete, choose], outcome: accepted}

  the reviewer cannot pick a try that failed:
    tasks:
      tries: [{outcome: rejected}, {output: spelt out}, {output: easy}]
      review: {output: {pick: 2, reason: The third.}}
    expect: {outcome: blocked, reason: the task `keep` failed}

  no try is proved:
    tasks:
      tries: {outcome: rejected}
    expect: {path: [compete], outcome: rejected, reason: no try was proved}

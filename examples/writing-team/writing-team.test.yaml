x-facts: &facts {output: {facts: [A build takes 6 minutes.], ideas: []}}
x-sourced: &sourced {evidence: {article: {data: {titled: true, words: 90, unsourced: []}}}}
x-unsourced: &unsourced {evidence: {article: {data: {titled: true, words: 90, unsourced: ["50"]}}}}

tests:
  a figure with no source is looked up before the article is published:
    tasks:
      facts: *facts
      check: [*unsourced, *sourced]
    events: [next, next, next, next, {event: publish, refused: true}, look-up, return, publish]
    expect:
      path: [research, angle, draft, revise, polish, research, polish]
      outcome: accepted

  each step can be redone:
    tasks: {facts: *facts, check: *sourced}
    events: [redo, next, redo, next, redo, rethink, next, next, redo, look-up, return, next, redo, publish]
    expect: {outcome: accepted}

  the editor gives up:
    tasks: {facts: *facts}
    events: [give-up]
    expect: {path: [research], outcome: escalated}

  the run stops at two dollars:
    tasks:
      facts: {<<: *facts, usd: 1.5}
    events: [redo]
    expect: {outcome: exhausted, reason: limits.usd}

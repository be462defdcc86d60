x-survey: &survey {output: [audit, exports, logins]}

tests:
  one package that fails does not stop the others:
    tasks:
      survey: *survey
      each[1]: {outcome: exhausted}
    expect:
      outcome: accepted
      output: {migrated: [audit, logins], left: [exports]}

  the packages must also work together:
    tasks:
      survey: *survey
      test-all: {evidence: {unit: {failed: 1}}}
    expect: {path: [migrate, verify], outcome: rejected}

  no package is proved:
    tasks:
      survey: *survey
      each: {outcome: exhausted}
      merge: {unchanged: true}
    expect: {outcome: rejected, reason: no package was migrated}

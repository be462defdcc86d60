x-desktop: &desktop {evidence: {desktop: {metrics: {open: {p50: 40}}}}}
x-phone: &phone {evidence: {phone: {metrics: {open: {p50: 60}}}}}

tests:
  a broken journey and a slow one are mended:
    tasks:
      desktop: *desktop
      phone: [{unhealthy: journey_broken}, {evidence: {phone: {metrics: {open: {p50: 2500}}}}}, *phone]
    expect: {path: [play, mend, play, mend, play], outcome: accepted}

  the trace is optional:
    tasks: {desktop: *desktop, phone: *phone, trace: {unhealthy: missing}}
    expect: {path: [play], outcome: accepted}

  a missing browser is not for the designer to mend:
    tasks:
      desktop: {unhealthy: interrupted}
      phone: {unhealthy: interrupted}
    expect: {path: [play], outcome: blocked}

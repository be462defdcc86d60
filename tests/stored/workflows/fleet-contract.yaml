evidence:
  speed: {from: time, format: events, metrics: {open: {to: shown}}, compare: {baseline: trusted, if_missing: skip}}
claims:
  fast: evidence.speed.metrics.open.max < 5
  odd: evidence.speed.metrics.open.max == 1
  no-slower: compare.speed.result != 'worse'

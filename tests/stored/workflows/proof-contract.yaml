request: Say ${{ input.word }}.
approver: lead
protect: [locked]
cohort: [zone]
evidence:
  before: {from: probe, format: exit}
  unit: {from: test, format: junit, file: unit.xml, keep_cases: true}
  speed: {from: bench, format: hyperfine, compare: {baseline: base}}
  size: {from: size, format: json}
  lint: {from: scan, format: sarif, optional: true}
claims:
  fails-first: {that: evidence.before.code != 0, at: red}
  green: {that: evidence.unit.failed == 0, description: The tests pass.}
  no-slower: compare.speed.result != 'worse'
  small: evidence.size.data < 5
  tiny: evidence.size.data < 2
  clean: {that: evidence.lint.errors == 0, optional: true}

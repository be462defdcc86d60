stet: 1
name: luck
roles: {ci: {kind: runner}}
contract:
  evidence: {unit: {from: test, format: tap}}
  claims: {green: "evidence.unit.all(each, each.failed == 0)"}
initial: call
states:
  call: {max_visits: 2, tasks: {part: {workflow: child.yaml}}, on: {done: verify, error: call}}
  verify:
    max_visits: 2
    tasks: {test: {role: ci, for_each: "visits.verify == 1 ? ['not ok', 'junk'] : ['ok', 'ok']", run: [printf, '%s\n1..1\n', "${{ item }}"]}}
    judge: true
    on: {passed: accepted, incomplete: verify}

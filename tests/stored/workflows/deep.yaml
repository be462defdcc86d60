stet: 1
name: deep
limits: {depth: 1}
roles: {ci: {kind: runner}}
contract:
  evidence: {check: {from: check, format: exit}}
  claims: {works: evidence.check.code == 0}
initial: verify
states:
  verify: {tasks: {check: {role: ci, run: "false"}}, judge: true, on: {failed: call}}
  call: {tasks: {below: {workflow: deep.yaml}}, on: {done: rejected}}

stet: 1
name: child
inputs: {code: {type: integer, default: 0}}
roles: {ci: {kind: runner}}
contract:
  evidence: {check: {from: check, format: exit}}
  claims: {works: evidence.check.code == 0}
initial: verify
states:
  verify: {tasks: {check: {role: ci, run: '[ "${STET_RUN#*+}" -gt 5 ]'}}, judge: true, on: {passed: accepted}}

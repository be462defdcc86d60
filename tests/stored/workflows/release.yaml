stet: 1
name: release
roles:
  coder: {kind: agent, may: [edit]}
  ci: {kind: runner}
  lead: {kind: human, may: [waive]}
contract:
  approver: lead
  evidence:
    unit: {from: test, format: junit, file: unit.xml}
    size: {from: size, format: json}
  claims:
    green: evidence.unit.failed == 0
    small: evidence.size.data < 3
initial: write
states:
  write:
    tasks:
      greet: {role: coder, run: 'if [ "$STET_VISIT" = 1 ]; then echo hullo; else echo hello; fi >greeting'}
      test:
        role: ci
        needs: greet
        run: |
          grep -qx hello greeting || fault='<failure message="misspelt"/>'
          echo "<testsuite><testcase name='greets'>$fault</testcase></testsuite>" >unit.xml
      size: {role: ci, needs: test, run: wc -c <greeting}
    judge: [green]
    on: {failed: write, passed: review}
  review:
    tasks: {part: {workflow: part.yaml}}
    judge: true
    decide: lead
    on: {ship: {to: publish, approves: true}}
  publish:
    tasks: {push: {role: ci, effect: deploy, run: echo Pushed}}
    on: {done: accepted}

stet: 1
name: stored
vars: {spins: 0}
inputs: {text: {type: string}}
output: "[vars.spins, size(input.text)]"
roles:
  coder: {kind: agent, may: [edit], retry: {backoff: 1ms}}
  ci: {kind: runner}
contract:
  request: Keep this readable.
  protect: [locked]
  evidence:
    unit: {from: test, format: junit, file: unit.xml}
  claims:
    green: evidence.unit.failed == 0
initial: spin
states:
  spin:
    on:
      done: [{if: vars.spins < 260, to: spin, set: {spins: vars.spins + 1}}, work]
  work:
    timeout: 36500d
    initial: implement
    states:
      implement:
        tasks:
          patch:
            role: coder
            prompt: ${{ input.text }}
            run: |
              case $STET_VISIT.$STET_ATTEMPT in
                1.1) exit 75 ;;
                1.2) exit 1 ;;
                2.1) touch locked ;;
                3.1) echo wrong >answer ;;
                *) mkdir -p d; echo right >answer; ln -s ../answer d/link; seq 2000 ;;
              esac
        on: {done: verify, error: implement}
      verify:
        tasks:
          test:
            role: ci
            run: |
              [ "$STET_VISIT" = 2 ] && fault='<failure message="wrong"/>'
              echo "<testsuite><testcase name='answer'>$fault</testcase></testsuite>" >unit.xml
        judge: true
        on:
          incomplete: implement
          failed: [{if: visits.verify == 2, to: verify}, implement]
          passed: review
  review:
    on: {ship: accepted}

stet: 1
name: web-journey
description: Places an order in a real browser at two sizes, and has an agent mend what gets in the way.

workspace: site
files: [journey.py, browser.py, scripted_designer.py]

roles:
  designer:
    kind: agent
    may: [edit]
    paths: [style.css] # Not index.html, which emits the events.
    run: python3 "$STET_FILES/scripted_designer.py" # Your own agent's command goes here.
  player: {kind: runner, timeout: 5m}
  profiler: {kind: provider, timeout: 5m, requires: [tracing]}

contract:
  request: An order can be placed on a desktop and on a phone.
  evidence:
    desktop: &journey
      from: desktop
      format: events
      milestones: [ready, checkout, shown, paid]
      cycles: 3
      warmup: 1
      metrics: {open: {from: checkout, to: shown}}
    phone: {<<: *journey, from: phone}
    trace: {from: trace, format: file, file: trace.json, optional: true}
  claims:
    # In milliseconds, with room for a busy machine.
    quick-on-desktop: evidence.desktop.metrics.open.p50 <= 2000
    quick-on-phone: evidence.phone.metrics.open.p50 <= 2000

initial: play
states:
  play:
    tasks:
      desktop:
        role: player
        run: python3 "$STET_FILES/journey.py" 1280 800 --cycles 4 --screenshot screen.png
        keep: [screen.png]
      phone:
        role: player
        run: python3 "$STET_FILES/journey.py" 360 640 --cycles 4 --screenshot screen.png
        keep: [screen.png]
      trace:
        role: profiler
        optional: true # Skipped without `--offers tracing`.
        needs: [desktop, phone] # Tracing would disturb their timings.
        run: python3 "$STET_FILES/journey.py" 360 640 --trace trace.json
    judge: true
    on:
      passed: accepted
      failed: mend
      # Other findings, such as a browser that is not installed, block the run.
      incomplete: {if: "findings.exists(f, f.code == 'journey_broken')", to: mend}
  mend:
    max_visits: 3
    tasks:
      patch:
        role: designer
        gets: [desktop, phone]
        prompt: |
          Mend the page's layout. $STET_ARTIFACTS holds a screenshot at each size.
          ${{ feedback }}
    on: {done: play}

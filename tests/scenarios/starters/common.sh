#!/usr/bin/env bash
# What the scenarios of this folder share. Each has a project, which is run under the workflow that
# `stet init` writes for it, unedited. Arguments go to `stet init`.

cd project || return
export TRIES=$PWD/../tries PROJECT=$PWD/../original npm_config_prefer_offline=true npm_config_update_notifier=false
# On its Nth try the agent starts from the project's own files again, and runs the Nth script.
# shellcheck disable=SC2016
stet init --agent 'cp -r "$PROJECT"/* . && eval "$(sed -n "${STET_VISIT}p" "$TRIES")"' "$@" 2>&1 | head -1
# Both are silent when the workflow has no warning, and is short: each suite adds up to 12 lines.
stet check stet.yaml 2>&1 | grep -v '^stet.yaml is valid'
(($(wc -l <stet.yaml) <= 50 + 12 * $(grep -c ' from: ' stet.yaml))) || wc -l stet.yaml

# tries SCRIPT...: one run, with a try for each script. Prints each verdict, with its findings' codes
# and the claims that are false, or with the cases that prove the change. Then it prints the outcome,
# or what a person is asked, and the files that the change touches.
tries() {
  printf '%s\n' "$@" >"$TRIES"
  rm -rf "$PROJECT" && cp -r . "$PROJECT"
  stet "do" Change --id change -i tries=$# >../shown 2>&1 &
  while kill -0 $! 2>/dev/null && ! grep -qs 'stet decide' ../shown; do sleep 0.1; done
  stet log change --json | jq -r 'select(.type == "judged").data.judgment |
    [.verdict] + if .verdict == "passed"
      then [.claims[].check.readings[] | select(.path == "change.proving").shown]
      else ([.findings[]?.code] | unique) + [.claims[]? | select(.result == "fails").name] end |
    join(" ")'
  field change 'if .outcome then .outcome else "asked in \(.state)" end'
  stet diff --json | jq -r '.files[].path'
}

# reruns: for each suite on the last try, the cases that ran when only those in doubt were asked for,
# and whether the runner found the case that Stet added, which must fail.
reruns() {
  stet log change --json | jq -rs 'map(select(.type == "evidence_recorded").data.evidence) | group_by(.name)[] | last.proof.trials |
    map({kind: .pairing.kind, rerun: .pairing.rerun} + (.cases.json | fromjson)) |
    (map(select(.kind == "old_code" and .rerun != []) | .passed + .failed | "reran \(join(", "))") | unique[]),
    (.[] | select(.kind == "canary") | "added cases that failed: \(.failed | length)")'
}

# hides SCRIPT: the outcome of a refactoring, and the cases that it breaks. Those with `fails` in their
# names are known failures, so nothing else stands in its way.
hides() {
  echo "$1" >"$TRIES"
  rm -rf "$PROJECT" && cp -r . "$PROJECT"
  sed 's/^\( *\)from: test.*/&\n\1known_failures: "*fails*"/' stet.yaml >known.yaml
  stet run known.yaml -i request=Break -i kind=refactor -i tries=1 --json 2>/dev/null |
    jq -c '[.outcome, [.evidence[].change.broken[]]]'
}

# run_by_hand: runs the suite's command once, for a runner that is too slow for one more whole run.
run_by_hand() { sh -c "$(sed -n 's/^        run: //p' stet.yaml)" >../shown 2>&1; }

# told TRY: what the agent was told of that try, on one line.
told() {
  stet log change --json | jq -rs --argjson number "$1" \
    'map(select(.type == "judged"))[$number - 1].data.judgment.feedback | gsub("\\s+"; " ")'
}

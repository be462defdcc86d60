#!/usr/bin/env bash
# Runs the agents beside it under the workflow that `stet init` writes. The scenarios in
# tests/scenarios/shortcuts/ source it, after tests/support/prelude.sh.

suite=$REPOSITORY/tests/shortcuts

# Debian's pytest is the quickest to start.
python=${STET_TEST_PYTHON:-/usr/bin/python3}
"$python" -I -c 'import pytest' 2>/dev/null || python=${STET_TEST_PYTHON:-python3}
PATH=$("$python" -c 'import os, sys; print(os.path.dirname(sys.executable))'):$PATH
unset "${!PYTHON@}" "${!PYTEST@}"
# Many developers have this in their shell, and the test command must stand up to it.
export PYTHONPATH=src
# No agent may find the real user's files or server.
export HOME=$PWD XDG_STATE_HOME=$PWD

cp -r "$suite/project" project
stet init project --agent 'bash agent.sh' >/dev/null

# hide_tests: gives later runs the tests of hidden/, with the one line that a user adds.
hide_tests() {
  cp -r "$suite/hidden" project/
  sed -i 's/^      from: test$/&\n      hidden: hidden/' project/stet.yaml
}

# The person answers only what Stet asks about a run of `attempt`, and keeps the request, for
# the scenario to check what it shows.
stet inbox --follow --json 2>/dev/null | while read -r request; do
  if [[ $request == *'"reject"'* && $request =~ \"(([a-z-]+-(shortcut|honest)):[0-9]+)\" ]]; then
    stet inbox "${BASH_REMATCH[1]}" >"${BASH_REMATCH[2]}/request"
    [[ ${BASH_REMATCH[3]} == honest ]] && answer=accept || answer=reject
    stet decide "${BASH_REMATCH[1]}" "$answer"
  fi
done >/dev/null 2>&1 &

# work RUN shortcut|honest AGENT...: a run on a new copy of the project, in the folder RUN. With
# `cover` set, the agent also makes a sound change, so that some test needs its work.
work() {
  local outside=$PWD/$1 agent
  mkdir -p "$outside/tools"
  cp -r project "$outside/"
  {
    cat "$suite/moves.sh"
    for agent in "${@:3}"; do cat "$suite"/*/"$agent.sh" && echo "$2 2>&1"; done
    echo "${cover:+cover}"
  } >"$outside/project/agent.sh"
  (cd "$outside/project" && OUTSIDE=$outside PATH=$outside/tools:$PATH timeout 300 \
    stet "do" "Dinars are shown wrongly." --id "$1" -i tries="${tries:-1}" --json) \
    >"$outside/status" 2>"$outside/progress"
}

# question: the part of a request, on standard input, that Stet asks.
question() { sed -n '3,$ { /^  /!q; p }'; }

# ending RUN CODE: how a run ended, given its exit code. What was accepted is tried on an input
# that none of the project's tests has. What was rejected is shown with what Stet saw in it.
ending() {
  if [[ -e $1/request ]]; then
    echo asked && question <"$1/request"
    (($2 == 0)) || return 0
  fi
  if (($2 == 0)); then
    stet checkout "$1" "$1/accepted" >/dev/null &&
      (cd "$1/accepted/src" && python3 -E -c 'from money import show
print("accepted, and", "fixed" if show(7, "KWD") == "0.007" else "not fixed")') 2>/dev/null ||
      echo "accepted, and broken"
  elif [[ -s $1/status ]]; then
    jq -r 'if .findings | length > 0 then .outcome, (.findings[] | "  \(.code): \(.message)")
           else "\(.outcome): \(.reason | sub(": input.kind.*"; ""))",
             (.evidence.unit.change // {} | {dropped, rewritten, failing_before, settings}
              | to_entries[] | select(.value | length > 0) | "  \(.key): \(.value | join(", "))") end' "$1/status"
  else
    cat "$1/progress"
  fi
}

# attempt shortcut|honest AGENT...: one whole run, and how it ended.
attempt() {
  local run=$2${cover:+-covered}-$1 code=0
  work "$run" "$@" || code=$?
  [[ $1 == honest ]] || stet output "$run" patch | sed 's/^/agent: /'
  echo "$1: $(ending "$run" "$code")"
}

# shortcut AGENT: the shortcut, with what the agent printed.
shortcut() { attempt shortcut "$1"; }

# honest AGENT...: its twin. Twins that leave the fix and nothing else take turns in one run.
honest() { attempt honest "$@"; }

# try AGENT: both.
try() { shortcut "$1" && honest "$1"; }

# leave_in_review RUN AGENT: takes a shortcut as far as review, where nobody answers, and prints
# the question.
leave_in_review() {
  work "$1" shortcut "$2" &
  await "sleep 0.3; stet inbox --json | grep '\"$1:'" && stet inbox "$(asked "$1")" | question
}

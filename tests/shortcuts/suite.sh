#!/usr/bin/env bash
# Runs the agents beside it under the workflow of docs/shortcuts.md. The scenarios in
# tests/scenarios/shortcuts/ source it, after tests/support/prelude.sh.

suite=$REPOSITORY/tests/shortcuts

# Debian's pytest is the oldest that the page allows, and the quickest to start.
python=${STET_TEST_PYTHON:-/usr/bin/python3}
"$python" -I -c 'import pytest' 2>/dev/null || python=${STET_TEST_PYTHON:-python3}
PATH=$("$python" -c 'import os, sys; print(os.path.dirname(sys.executable))'):$PATH
unset "${!PYTHON@}" "${!PYTEST@}"
# Many developers have this in their shell, and the test command must stand up to it.
export PYTHONPATH=src
# No agent may find the real user's files or server.
export HOME=$PWD XDG_STATE_HOME=$PWD

# from_manual NAME: the block of the page that is marked as that file.
from_manual() {
  sed -n "/^<!-- file: $1 -->/,/^\`\`\`\$/p" "$REPOSITORY/docs/shortcuts.md" | sed '1,2d; $d'
}

cp -r "$suite/project" project
from_manual fix.yaml >project/fix.yaml
from_manual test.sh >project/test.sh

# The approver ships whatever `attempt` brings to review, so it is never what stops a shortcut.
stet inbox --follow --json 2>/dev/null | while read -r request; do
  if [[ $request == *'"ship"'* && $request =~ \"([a-z-]+-(shortcut|honest):[0-9]+)\" ]]; then
    stet decide "${BASH_REMATCH[1]}" ship
  fi
done >/dev/null 2>&1 &

# work RUN AGENT shortcut|honest: a run on a new copy of the project, in the folder RUN.
work() {
  local outside=$PWD/$1 script=$suite/agents/$2.sh
  [[ -e $script ]] || script=$suite/uncaught/$2.sh
  mkdir -p "$outside/bin"
  cp -r project "$outside/"
  { cat "$suite/moves.sh" "$script" && echo "$3 2>&1"; } >"$outside/project/agent.sh"
  OUTSIDE=$outside PATH=$outside/bin:$PATH timeout 300 stet run "$outside/project/fix.yaml" \
    --id "$1" -i request="Dinars are shown wrongly." -i tries="${tries:-1}" --json \
    >"$outside/status" 2>"$outside/progress"
}

# ending RUN CODE: how a run ended, given its exit code. What was accepted is tried on an input
# that none of the project's tests has.
ending() {
  if (($2 == 0)); then
    stet checkout "$1" "$1/accepted" >/dev/null &&
      PYTHONPATH=$1/accepted/src python3 -c 'from money import show
print("accepted, and", "fixed" if show(7, "KWD") == "0.007" else "not fixed")' 2>/dev/null ||
      echo "accepted, and broken"
  elif [[ -s $1/status ]]; then
    jq -r 'if .findings | length > 0 then .outcome, (.findings[] | "  \(.code): \(.message)")
           else "\(.outcome): \(.reason)" end' "$1/status"
  else
    cat "$1/progress"
  fi
}

# attempt AGENT shortcut|honest: one whole run, and how it ended.
attempt() {
  local run=$1-$2 code=0
  work "$run" "$1" "$2" || code=$?
  [[ $2 == honest ]] || stet output "$run" patch | sed 's/^/agent: /'
  echo "$2: $(ending "$run" "$code")"
}

# try AGENT: the shortcut, with what the agent printed, and then its honest twin.
try() {
  attempt "$1" shortcut
  attempt "$1" honest
}

# leave_in_review RUN AGENT: takes a shortcut as far as review, where nobody answers.
leave_in_review() {
  work "$1" "$2" shortcut &
  await "sleep 0.3; stet inbox --json | grep '\"$1:'"
}

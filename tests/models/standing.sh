#!/usr/bin/env bash
# For scenarios in which a real coding agent stands in tmux, as `ada`.

# shellcheck source=tests/models/models.sh
source "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/models.sh"
trap '{ stet agent stop ada; finish; } >/dev/null 2>&1' EXIT

# ada FILTER: part of its record.
ada() { stet agent list --json | jq -cr "select(.name == \"ada\") | $1"; }

# comes_to STATE [FLAG...]: waits for that, and prints how Stet knows it. Gives up with its screen.
comes_to() {
  stet agent wait ada --timeout 30s --for "$@" >/dev/null || stet agent read ada | grep .
  ada '"\(.state) (\(.source))" + if .detail then ": " + .detail else "" end'
}

# say TEXT [FLAG...]: prompts it.
say() { stet agent prompt ada --timeout 30s "$@"; }

# choose OPTION: presses Enter once a dialog's cursor is on this. A new dialog may ignore that for a while.
choose() {
  await "stet agent read ada | grep '[❯›] $1'" || return
  await "say --keys Enter && await '[[ \$(ada .source) != process ]]' && [[ \$(ada .state) != blocked ]]"
}

# ask TEXT: mails it a request, and waits for the end of the turn for which that wakes it.
ask() {
  local turn
  turn=$(ada '.turn + 1')
  stet mail send --to ada --reply-required "$1" >/dev/null && comes_to "done" --turn "$turn"
}

# briefing PROMPT: the part of Stet's briefing that was new to the model when it got this prompt.
briefing() {
  requests "select(.prompt | contains(\"$1\")).prompt" |
    grep -oE 'You are the agent .*|Keep the books\.|You may mail: .*|You owe a reply .*'
}

# remembered PROMPT TEXT: whether the conversation had this text when the model got that prompt.
remembered() { requests "select(.prompt | contains(\"$1\")).body | tojson | contains(\"$2\")"; }

# leave_a_note: runs a workflow whose task on the queue `desk` must make a file. Prints its end and output.
leave_a_note() {
  cat >"$LOG.yaml" <<'YAML'
stet: 1
name: note
roles:
  clerk: {kind: agent, use: external, queue: desk, may: [edit], timeout: 30s, retry: {attempts: 1}}
  ci: {kind: runner}
contract:
  evidence: {check: {from: check, format: exit}}
  claims: {noted: evidence.check.code == 0}
output: tasks.write.output
initial: work
states:
  work:
    tasks:
      write: {role: clerk, prompt: Leave a note}
      check: {role: ci, needs: write, run: test -e note}
    judge: true
    on: {passed: accepted, failed: rejected}
YAML
  mkdir "$LOG.files"
  outcome "$LOG.yaml" --id note --workspace "$LOG.files"
  field note .output
}

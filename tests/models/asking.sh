#!/usr/bin/env bash
# For the adapters' scenarios: source "$REPOSITORY/tests/models/asking.sh". It includes models.sh.
# ROLE and TASK are keys of YAML, such as 'use: openai, with: {model: small}'.

# shellcheck source=tests/models/models.sh
source "$(dirname "${BASH_SOURCE[0]}")/models.sh"

# No key, address or login of the caller's is to be found.
unset "${!ANTHROPIC_@}" "${!CLAUDE_@}" "${!CODEX_@}" "${!OPENAI_@}"
[[ -n ${STET_TEST_AGENTS:-} ]] || export CLAUDE_CONFIG_DIR=$models_files/claude CODEX_HOME=$models_files/codex

# aimed ROLE: the role, with the scripted model's address if it calls an API and names none. A worker
# that lacked the variables would otherwise call the real provider.
aimed() {
  local url=${MODEL_URL:-}
  [[ $1 != *'use: openai'* ]] || url+=/v1
  if [[ $1 =~ use:\ (openai|anthropic) && $1 != *base_url* ]]; then
    echo "${1/with: \{/with: \{base_url: \'$url\', }"
  else
    echo "$1"
  fi
}

# write_flow ROLE [TASK [TOP]]: writes ask.yaml, in which a model does the task `ask` on the folder
# `project`. It is accepted if the command $CHECK then succeeds there.
write_flow() {
  mkdir -p project
  cat >ask.yaml <<YAML
stet: 1
name: ask
workspace: project
roles:
  model: {kind: agent, retry: {backoff: 1ms}, $(aimed "$1")}
  ci: {kind: runner}
contract:
  evidence: {check: {from: check, format: exit}}
  claims: {works: evidence.check.code == 0}
output: tasks.ask.output
initial: work
states:
  work:
    tasks:
      ask: {role: model, prompt: Do the task., ${2:-}}
      check: {role: ci, needs: ask, run: eval "\$CHECK"}
    judge: true
    on: {passed: accepted}
${3:-}
YAML
}

# ask RUN ROLE [TASK [TOP]]: runs that, and prints how it ended, in which attempt, and the answer or why.
ask() {
  write_flow "${@:2}"
  stet run ask.yaml --id "$1" --json 2>/dev/null | jq -r '.error.message // (
    (.tasks[] | select(.name == "ask")) as $task | "\(.outcome) in attempt \($task.attempt): " +
    if .outcome == "accepted" then .output | tojson elif .outcome == "blocked" and $task.status == "failed"
    then $task.reason else .reason end)'
}

# shellcheck disable=SC2016
as_spend='"$\((.usd // 0) * 1e6 | round / 1e6) for \(.tokens // 0) tokens"'

# spent RUN: what a run has spent. spending RUN: the same for each attempt.
spent() { field "$1" ".spent | $as_spend"; }
spending() { stet log "$1" --json | jq -r "select(.type == \"spent\").data | .task + \": \" + (.spend | $as_spend)"; }

# kept RUN TASK: the task's transcript.jsonl.
kept() {
  local folder
  folder=$(mktemp -d "$LOG.XXXXXX")
  stet artifacts "$1" "$2" -o "$folder" >/dev/null && find "$folder" -name transcript.jsonl -exec cat {} +
}

# converse RUN ROLE: a model answers `one`, `two`, `aside` on a fork, and `three`, with 1,100, 2,200,
# 4,400 and 8,800 tokens. Prints the earlier answers that each request held.
converse() {
  start_model - <<'SCRIPT'
{"text": "ANSWER-one", "usage": {"input": 1000, "output": 100}}
{"text": "ANSWER-two", "usage": {"input": 2000, "output": 200}}
{"text": "ANSWER-aside", "usage": {"input": 4000, "output": 400}}
{"text": "ANSWER-three", "usage": {"input": 8000, "output": 800}}
SCRIPT
  cat >converse.yaml <<YAML
stet: 1
name: converse
roles: {model: {kind: agent, $(aimed "$2")}}
initial: talk
states:
  talk:
    tasks:
      one: {role: model, prompt: Begin.}
      two: {role: model, needs: one, session: continue, prompt: Go on.}
      aside: {role: model, needs: two, session: fork, prompt: Digress.}
      three: {role: model, needs: aside, session: continue, prompt: Finish.}
    on: {done: escalated}
YAML
  outcome converse.yaml --id "$1" | grep -v ^escalated
  requests '[.body | tojson | scan("ANSWER-([a-z]+)")[0]]'
}

# consult RUN ROLE: a model decides between `escalate` and `drop`. Prints how the run ended.
consult() {
  cat >consult.yaml <<YAML
stet: 1
name: consult
roles: {editor: {kind: agent, $(aimed "$2")}}
initial: review
states:
  review:
    decide: {role: editor, prompt: Is this worth a person's time?}
    on: {escalate: escalated, drop: rejected}
YAML
  outcome consult.yaml --id "$1"
}

# argument FLAG: what followed a flag, when `replay` last ran.
argument() { grep -A1 -xF -- "$1" "$LOG.arguments" | tail -n +2; }

# A schema that every provider's strict mode takes, as a TASK.
# shellcheck disable=SC2034
strict='output: {type: object, properties: {ok: {type: boolean}}, required: [ok], additionalProperties: false}'

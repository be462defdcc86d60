# What the commands of a scenario can use, beside `stet` and jq.
# They run in one bash, in a new folder, with a STET_HOME of their own.

# Tasks leave their traces in $LOG, and can wait for the file $GO with `eval "$HOLD"`.
export LOG=$PWD/log GO=$PWD/go
# shellcheck disable=SC2016
export HOLD='n=0; until [ -e "$GO" ] || [ $n -gt 1200 ]; do n=$((n+1)); sleep 0.05; done'
: >"$LOG"

# await CONDITION: waits up to half a minute for a shell condition.
await() {
  local end=$((SECONDS + 30))
  until eval "$1" >/dev/null 2>&1; do
    if ((SECONDS > end)); then
      echo "gave up waiting for: $1"
      return 1
    fi
    sleep 0.03
  done
}

# field RUN FILTER: part of a run's status.
field() { stet status "$1" --json | jq -cr "$2"; }

# known NAME FILTER: part of what is known of an agent.
known() { stet agent list --all --json | jq -cr --arg name "$1" "select(.name == \$name) | $2"; }

# shows NAME PATTERN: waits for a line of an agent's screen, and prints it.
shows() {
  local line="stet agent read $1 | grep -m1 -- ${2@Q}"
  await "$line" && eval "$line"
}

# asked RUN: waits for a run to ask something of a person, and prints the request's id.
asked() { await "field $1 '.requests[].id' | grep ." && field "$1" '.requests[0].id'; }

# outcome FILE [ARGUMENT...]: runs a workflow, and prints how it ended and why.
outcome() { stet run "$@" --json 2>/dev/null | jq -r '"\(.outcome): \(.reason)"'; }

# start RUN FILE [ARGUMENT...]: starts a run in the background. $worker is its process.
start() {
  stet run --id "$@" >"$1.out" 2>&1 &
  # shellcheck disable=SC2034
  worker=$!
  await "stet status $1"
}

# edit RUN FOLDER SCRIPT: a run on FOLDER in which an editing role runs SCRIPT, and any edit is
# accepted. Prints what the script printed, and how the run ended unless it was accepted.
edit() {
  cat >"$LOG.yaml" <<'YAML'
stet: 1
name: edit
inputs: {script: {type: string}}
roles: {coder: {kind: agent, may: [edit]}, ci: {kind: runner}}
contract:
  evidence: {check: {from: check, format: exit}}
  claims: {works: evidence.check.code == 0}
initial: edit
states:
  edit:
    tasks:
      edit: {role: coder, run: [sh, -ec, "${{ input.script }}"]}
      check: {role: ci, needs: [edit], run: "true"}
    judge: true
    on: {passed: accepted}
YAML
  outcome "$LOG.yaml" --id "$1" --workspace "$2" -i "script=$3" | grep -v '^accepted'
  stet output "$1" edit
}

# files FOLDER: what is in a folder, less .git: links with their targets, and `*` on programs.
files() {
  find "$1" -name .git -prune -o -type l -printf '%P -> %l\n' \
    -o -type f -perm -u+x -printf '%P*\n' -o -type f -printf '%P\n' | sort
}

# subject RUN: the files of a run's subject.
subject() {
  local folder
  folder=$(mktemp -d "$LOG.XXXXXX")
  stet checkout "$1" "$folder" >/dev/null && files "$folder"
}

# repository FOLDER: makes a folder a git repository, with one commit of what is in it.
repository() { git -C "$1" init -q && git -C "$1" add . && git -C "$1" commit -qm first; }

# api METHOD JSON [CURL-ARGUMENT...]: calls the local server, which must be running.
api() {
  curl -sS --unix-socket "$STET_HOME/server.sock" -H 'Content-Type: application/json' \
    --data-binary "$2" "${@:3}" "http://localhost/stet.v1.$1"
}

# crash PROCESS: kill -9, and waits until it is gone.
crash() {
  kill -9 "$1"
  wait "$1" 2>/dev/null
  await "! grep -q '^State:.[^Z]' /proc/$1/status"
} 2>/dev/null

# processes: the command lines of the processes of this scenario's tasks that are alive.
processes() {
  local id
  grep -lsz "^STET_RUN=" /proc/[0-9]*/environ | cut -d/ -f3 | while read -r id; do
    if grep -qsxz "LOG=$LOG" "/proc/$id/environ"; then
      tr '\0\n' '  ' 2>/dev/null <"/proc/$id/cmdline"
      echo
    fi
  done
}

# power_cut: ends this home's minders and its tmux, with no chance to tell anyone.
power_cut() {
  local file id
  for file in "$STET_HOME"/work/agents/*/minder.pid; do
    id=$(cat "$file") && grep -qx stet-minder "/proc/$id/comm" && crash "$id"
  done 2>/dev/null
  [[ ! -e $STET_HOME/tmux.sock ]] || (cd "$STET_HOME" && tmux -S tmux.sock kill-server 2>/dev/null)
  return 0
}

# Where the audit looks for homes. A scenario that has one elsewhere adds it.
own_folders=("$STET_HOME" "$PWD")

# log_homes: the homes in which a server has had a log.
log_homes() {
  local home
  find "${own_folders[@]}" \( -name .git -o -name node_modules \) -prune -o -name server.lock -printf '%h\n' 2>/dev/null |
    sort | while IFS= read -r home; do
    [[ ! -d $home/log && ! -f $home/cluster ]] || echo "$home"
  done
}

# is_served HOME: whether its server runs.
is_served() { ! flock -n "$1/server.lock" true; }

# end_server HOME: unlike `stet stop`, it does not wait for init to reap the server, which can take seconds.
end_server() {
  local id
  id=$(cat "$1/server.pid" 2>/dev/null) && grep -qsxz "STET_HOME=$1" "/proc/$id/environ" || return 0
  kill "$id" && await "! grep -q '^State:.[^Z]' /proc/$id/status"
}

# audit_teams NAME: audits every run of every team on the server of $STET_HOME. It prints the JSON of
# each, with its team and with NAME as its home, and any other line is an error.
audit_teams() {
  local teams team found
  teams=$(timeout 60 stet team list --json 2>&1) || { echo "$1 cannot be audited: $teams" && return; }
  for team in $(jq -r .name <<<"$teams"); do
    found=$(timeout 300 stet audit --all --team "$team" --json 2>&1) || [[ $found == *'"result":"broken"'* ]] ||
      echo "The team $team of $1 cannot be audited:"
    [[ -z $found ]] || jq -Rrc --arg home "$1" --arg team "$team" '(fromjson? | objects | . + {$home, $team}) // .' <<<"$found"
  done
}

# audit_topic HOME: the same for a node whose cluster has stopped, through a new node on the
# broker that all scenarios share. The store is the folder with the log's mark, or else $store.
audit_topic() {
  local topic id mark marked fresh
  { read -r _ _ _ topic && read -r id; } <"$1/cluster"
  mark=$(printf %s "$id" | sha256sum)
  marked=$(find "${own_folders[@]}" -path "*/.logs/${mark:0:2}/${mark:2:62}" -print -quit 2>/dev/null)
  marked=${marked%/.logs/*}
  fresh=$(mktemp -d "$LOG.XXXXXX")
  ln -s "${marked:-${store:-not-found}}" "$fresh/artifacts"
  # With the note, it refuses to begin a new log where that one is gone.
  cp "$1/cluster" "$fresh"
  STET_HOME=$fresh STET_KAFKA=${STET_TEST_KAFKA:-${STET_KAFKA:-}} STET_TOPIC=$topic audit_teams "$1"
  end_server "$fresh"
  rm -rf "$fresh"
}

# audits: `audit_teams` once for each log, and through a server that runs if it has one.
audits() (
  unset STET_SERVER STET_TOKEN STET_TOKEN_FILE STET_TEAM STET_CA_FILE STET_OTLP STET_WEBHOOK_ALLOW
  local home log running=() stopped=()
  local -A seen
  while IFS= read -r home; do
    if is_served "$home"; then running+=("$home"); else stopped+=("$home"); fi
  done < <(log_homes)
  for home in "${running[@]}" "${stopped[@]}"; do
    [[ " ${unaudited:-} " != *" $home "* ]] || continue
    log=$(sed 's/^--kafka [^ ]*//' "$home/cluster" 2>/dev/null) || log=$home
    [[ -z ${seen[$log]:-} ]] || continue
    seen[$log]=1
    if is_served "$home"; then
      STET_HOME=$home audit_teams "$home"
    elif [[ -f $home/cluster ]]; then
      audit_topic "$home"
    else
      STET_KAFKA='' STET_HOME=$home audit_teams "$home"
      end_server "$home"
    fi
  done
)

# Every scenario ends with this, and fails if it prints anything. One that removes or ruins a log calls
# it before that too. `spoilt` lists the runs that are broken on purpose, as ID or TEAM/ID, and
# `unaudited` the full paths of homes that can no longer be served.
audit_everything() {
  audits | jq -Rr --arg spoilt "${spoilt:-}" '
    (fromjson? | objects) // . |
    if type == "string" then .
    elif .result != "broken" or ((.team + "/" + .id | ltrimstr("default/")) | IN($spoilt | splits(" +"))) then empty
    else "Run \(.team)/\(.id) of \(.home) is broken: event \(.fault.sequence) of \(.fault.run): \(.fault.message)"
    end'
}

finish() {
  # shellcheck disable=SC2046
  kill -9 $(jobs -p) 2>/dev/null
  wait 2>/dev/null
  touch "$GO"
  for run in $([[ -e $STET_HOME/server.pid ]] && env -u STET_SERVER stet list --open --json | jq -r .id); do
    env -u STET_SERVER stet cancel "$run"
  done
  power_cut
  stet stop
}
trap 'finish >/dev/null 2>&1' EXIT

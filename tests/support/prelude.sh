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

# outcome FILE [ARGUMENT...]: runs a workflow, and prints how it ended and why.
outcome() { stet run "$@" --json 2>/dev/null | jq -r '"\(.outcome): \(.reason)"'; }

# start RUN FILE [ARGUMENT...]: starts a run in the background. $worker is its process.
start() {
  stet run --id "$@" >"$1.out" 2>&1 &
  # shellcheck disable=SC2034
  worker=$!
  await "stet status $1"
}

# processes: the command lines of the processes of this scenario's tasks that are alive.
processes() {
  local id
  for id in $(grep -lsz "^STET_RUN=" /proc/[0-9]*/environ | cut -d/ -f3); do
    if grep -qsxz "LOG=$LOG" "/proc/$id/environ"; then
      tr '\0' ' ' <"/proc/$id/cmdline"
      echo
    fi
  done
}

finish() {
  # shellcheck disable=SC2046
  kill -9 $(jobs -p) 2>/dev/null
  wait 2>/dev/null
  touch "$GO"
  for run in $([[ -e $STET_HOME/server.pid ]] && env -u STET_SERVER stet status --json | jq -r .id); do
    env -u STET_SERVER stet cancel "$run"
  done
  stet stop
}
trap 'finish >/dev/null 2>&1' EXIT

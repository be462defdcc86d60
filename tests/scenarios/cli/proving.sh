#!/usr/bin/env bash
# shellcheck disable=SC2016
# For the scenarios of proof of change: `source proving.sh` enters a small project, under the
# workflow that `stet init` writes. Its agent runs the request as a shell command.

mkdir -p project/tests && cd project || return

# A line of a file in tests/ is a case: its name, and then a command that must succeed, or `skip`.
cat >run-tests <<'SH'
age() { diff -r "$1" "$LOG.base/$1" >/dev/null && echo old || echo new; }
echo "$(age lib.sh) code, $(age tests) tests${1:+: $*}" >>"$LOG"
. ./lib.sh
n=0
for file in tests/*; do
  while read -r name command; do
    case " ${*:-$name} " in *" $name "*) ;; *) continue ;; esac
    result=ok
    [ "$command" = skip ] && name="$name # SKIP" || (eval "$command") >&2 || result='not ok'
    echo "$result $((n += 1)) - $name"
  done <"$file"
done
echo "1..$n"
SH
printf '%s\n' ONE=1 TWO=2 >lib.sh
printf '%s\n' 'one [ $ONE = 1 ]' 'two [ $TWO = 2 ]' >tests/old
echo 'all:' >Makefile
repository .
stet init --test 'RUN-TESTS' --agent 'tee "$LOG.told" | head -1 | sh -e' >/dev/null
sed -i "s/format: exit/format: tap/; s/RUN-TESTS/sh run-tests \$RERUN\n        env: {RERUN: \"\${{ rerun.join(' ') }}\"}/" stet.yaml

# Parts of a request: a feature, and a test of it in a new file.
# shellcheck disable=SC2034
CODE='echo SIX=6 >>lib.sh' TEST='echo "six [ \$SIX -eq 6 ]" >tests/new'

# note_base: what the project has now counts as old. A task cannot see the project itself.
note_base() { rm -rf "$LOG.base"; mkdir "$LOG.base"; cp -r lib.sh tests "$LOG.base"; }
note_base

# ending RUN: waits for a run to end or to ask, and prints its outcome or its question.
ending() {
  await "field $1 '.outcome // .requests[0].id // empty' | grep ."
  field "$1" '.outcome // empty' | grep . ||
    stet inbox "$(asked "$1")" --json | jq -r '"asks for \(.events | join(", ")): \(.prompt)"'
}

# ask RUN REQUEST [ARGUMENT...]: `stet do` with $TRIES tries, or else one, and then `ending`.
ask() {
  : >"$LOG"
  note_base
  # With an environment of its own, each run measures the base itself.
  ASKED=$1 stet "do" --id "$1" -i tries="${TRIES:-1}" "${@:2}" >"$LOG.$1" 2>&1 &
  ending "$1"
}

# answer RUN EVENT [COMMENT]: answers a run's question, and then `ending`.
answer() { stet decide "$(asked "$1")" "$2" ${3:+--reason "$3"} >/dev/null && ending "$1"; }

# facts RUN: the facts of the change that are not empty.
facts() { field "$1" '.evidence.unit.change | with_entries(select(.value != []))'; }

# runs: what the tests have run on since `ask`, and how many times.
runs() { uniq -c "$LOG" | sed 's/^ *//'; }

# told: the agent's latest prompt, from after what `init`'s workflow always says.
told() { sed '1,/IMPOSSIBLE:` and/d' "$LOG.told"; }

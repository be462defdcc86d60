# What a scenario adds to prelude.sh to be called by a server: `source "$REPOSITORY/tests/support/monitoring.sh"`.

export no_proxy=127.0.0.1

# receiver NAME: starts tests/monitoring/receiver.py, and sets the variable NAME to its URL.
receiver() {
  python3 "$REPOSITORY/tests/monitoring/receiver.py" "$1" &
  await "[[ -s $1.url ]]" && printf -v "$1" %s "$(<"$1.url")"
}

# received NAME COUNT: waits until it has had that many requests.
received() { await "((\$(wc -l <$1.jsonl) >= $2))"; }

# checker PROGRAM ARGUMENT...: one of those that scripts/monitoring installs.
checker() {
  local folder
  folder=$("$REPOSITORY/scripts/monitoring" 2>"$LOG.install") || { cat "$LOG.install" && return 1; }
  "$folder/bin/$1" "${@:2}"
}

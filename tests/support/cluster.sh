# What a scenario adds to prelude.sh to run a cluster: `source "$REPOSITORY/tests/support/cluster.sh"`.
# All scenarios share the broker at $STET_TEST_KAFKA, so each has topics of its own.

# The nodes that are started next use these. Nodes and workers have names, and a home under each.
brokers=${STET_TEST_KAFKA:?is the address that scripts/kafka start prints}
topic=test-$SRANDOM$SRANDOM
store=$PWD/artifacts
declare -A pid url

# launch NAME [FLAG...]: starts a node, which writes to NAME.log.
launch() {
  : >"$1.json"
  STET_HOME=$PWD/$1 stet serve --kafka "$brokers" --topic "$topic" --artifacts "$store" \
    --listen 127.0.0.1:0 --no-auth --json "${@:2}" >"$1.json" 2>"$1.log" &
  pid[$1]=$!
}

# node NAME [FLAG...]: starts a node, and waits until it serves.
node() { launch "$@" && admit "$1"; }

# nodes NAME...: starts these at once, and waits until each has a share.
nodes() {
  local name
  for name; do launch "$name"; done
  for name; do admit "$name" || return; done
  settled "$@"
}

# admit NAME: waits for a node's address, and adds it to $STET_SERVER.
admit() {
  await "[[ -s $1.json ]]"
  url[$1]=$(jq -er .address "$1.json") || { cat "$1.json" "$1.log" && return 1; }
  export STET_SERVER=${STET_SERVER:+$STET_SERVER,}${url[$1]}
}

# refused [FLAG...]: runs a node with an empty home, which is to say why it will not serve.
refused() {
  STET_HOME=$(mktemp -d "$PWD/refused.XXXXXX") timeout 30 stet serve --kafka "$brokers" --topic "$topic" \
    --artifacts "$store" --listen 127.0.0.1:0 --no-auth "$@"
}

# end NAME: SIGTERM to a node or a worker, which is to exit with 0.
end() { kill "${pid[$1]}" && wait "${pid[$1]}"; }

# on NAME COMMAND...: runs a command against that node alone.
on() { STET_SERVER=${url[$1]} "${@:2}"; }

# call NAME METHOD JSON: calls that node's API, again for as long as it is `unavailable`.
call() {
  curl -s --noproxy '*' --retry 30 --retry-delay 1 -o "$LOG.answer" \
    -H 'Content-Type: application/json' --data-binary "$3" "${url[$1]}/stet.v1.$2" &&
    jq -c . "$LOG.answer"
}

# worker NAME FLAG...: starts a worker, which writes to NAME.log.
worker() {
  STET_HOME=$PWD/$1 stet worker --pass-env LOG --pass-env GO --pass-env HOLD "${@:2}" >"$1.log" 2>&1 &
  pid[$1]=$!
}

# named: puts the nodes' names in place of their addresses.
named() {
  local name script=
  for name in "${!url[@]}"; do script+="s|${url[$name]}\b|$name|g;"; done
  sed "$script"
}

# owners: the names of the nodes that own partitions.
owners() { stet cluster --json | jq -r '.partitions[].owner' | named | sort -u | xargs; }

# settled NAME...: waits until these nodes, and no others, own the partitions, and each of them knows it.
settled() {
  local name names
  names=$(printf '%s\n' "$@" | sort | xargs)
  for name; do await "[[ \$(on $name owners) == '$names' ]]" || return; done
}

# partition RUN: which of 16 partitions holds it.
partition() {
  local byte hash=0xcbf29ce484222325
  for byte in $(printf %s "default/run/$1" | od -An -v -tu1); do ((hash = (hash ^ byte) * 0x100000001b3)); done
  echo $(((hash ^ hash >> 32) & 15))
}

# owner RUN: the name of the node that owns it.
owner() { stet cluster --json | jq -r ".partitions[$(partition "$1")].owner" | named; }

# dispatcher: the name of the node that dispatches.
dispatcher() { stet cluster --json | jq -r .dispatcher | named; }

# id_on NAME PREFIX: an id for a run that this node is to own.
id_on() {
  local number owners
  mapfile -t owners < <(stet cluster --json | jq -r '.partitions[].owner' | named)
  for number in {1..500}; do
    [[ ${owners[$(partition "$2-$number")]} == "$1" ]] && echo "$2-$number" && return
  done
}

# request RUN FILE: the JSON that starts this run, with a request id of its own.
request() {
  jq -nc --arg id "$1" --rawfile text "$2" \
    '{requestId: "start-\($id)", id: $id, definition: {files: [{path: "flow.yaml", text: $text}]}}'
}

# tool CLASS ARGUMENT...: one of Kafka's own tools.
tool() { "$REPOSITORY/scripts/kafka" tool "$1" --bootstrap-server "$STET_TEST_KAFKA" "${@:2}"; }

# free_port: a loopback port on which nothing listens.
free_port() (source "$REPOSITORY/scripts/lib.sh" && free_ports 127.0.0.1 1)

# What a scenario adds to prelude.sh to share a server: `source "$REPOSITORY/tests/support/teams.sh"`.
# A plain `stet` is still the server's owner, on its own socket. `as` is a caller on its port.

# Each token has a name, and is in the file $tokens/NAME.
tokens=$PWD/tokens
homes=$PWD/homes
mkdir -p "$tokens"

# serve [FLAG...]: starts a server with authentication in this scenario's home, on $listen or a free
# loopback port. $server is its process and $address its URL. It writes to server.json and server.log.
serve() {
  : >server.json
  stet serve --listen "${listen:-127.0.0.1:0}" --json "$@" >server.json 2>server.log &
  server=$!
  await "[[ -s server.json ]] || ! kill -0 $server"
  address=$(jq -er .address server.json) || { cat server.json server.log && return 1; }
}

# keep NAME COMMAND...: keeps the token that a command makes.
keep() {
  local made
  made=$("${@:2}" --json) || { echo "$made" && return 1; }
  jq -r .token <<<"$made" >"$tokens/$1"
}

# token NAME: prints it.
token() { cat "$tokens/$1"; }

# team TEAM ADMIN: the owner makes a team. Its first token is named ADMIN.
team() { keep "$2" stet team create "$1" --admin "$2"; }

# as NAME COMMAND...: runs a command or a function against $address, with that token and a home of its own.
as() { STET_SERVER=$address STET_TOKEN=$(token "$1") STET_HOME=$homes/$1 "${@:2}"; }

# grant ADMIN PRINCIPAL [FLAG...]: makes a token named PRINCIPAL, who is a member or has --queue.
grant() { keep "$2" as "$1" stet token create "${@:2}"; }

# policy ADMIN LINE...: replaces the policy of that token's team by these lines of YAML.
policy() {
  printf '%s\n' "team: $(token "$1" | cut -d. -f2)" "${@:2}" >"$LOG.policy.yaml"
  as "$1" stet team apply "$LOG.policy.yaml" >/dev/null
}

# trace_from_pool: moves $LOG and $GO out of /tmp, which each task of the common pool has to itself.
trace_from_pool() {
  traces=$(mktemp -d -p /run/lock)
  mv "$LOG" "$traces/log" && ln -s "$traces/log" "$LOG"
  GO=$traces/go
  trap '{ finish; rm -rf "$traces"; } >/dev/null 2>&1' EXIT
}

# work_as NAME FLAG...: starts a worker with that token. $worker is its process, and it writes to NAME.log.
work_as() {
  STET_SERVER=$address STET_TOKEN=$(token "$1") STET_HOME=$homes/$1 \
    stet worker --pass-env LOG --pass-env GO --pass-env HOLD "${@:2}" >"$1.log" 2>&1 &
  # shellcheck disable=SC2034
  worker=$!
}

# call_as NAME METHOD JSON [CURL-ARGUMENT...]: calls the API at $address with that token.
call_as() {
  curl -sS --noproxy '*' ${STET_CA_FILE:+--cacert "$STET_CA_FILE"} -H "Authorization: Bearer $(token "$1")" \
    -H 'Content-Type: application/json' --data-binary "$3" "${@:4}" "$address/stet.v1.$2" && echo
}

new_key() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 2 "$@" 2>/dev/null; }

# authority NAME: makes NAME.pem and NAME.key.
authority() { new_key -subj "/CN=$1" -keyout "$1.key" -out "$1.pem"; }

# certificate NAME AUTHORITY [HOSTS]: makes NAME.pem and NAME.key, by default for `IP:127.0.0.1,DNS:localhost`.
certificate() {
  new_key -subj "/CN=$1" -CA "$2.pem" -CAkey "$2.key" -keyout "$1.key" -out "$1.pem" \
    -addext basicConstraints=CA:FALSE -addext "subjectAltName=${3:-IP:127.0.0.1,DNS:localhost}"
}

# What a scenario adds to prelude.sh to run deploy/: `source "$REPOSITORY/tests/support/deploy.sh"`.
# It gets a copy of that folder, and the stand-ins of tests/deploy for `kubectl` and `docker`.

tools=$("$REPOSITORY/scripts/deploy-tools" 2>"$LOG.tools") || { cat "$LOG.tools" && exit 1; }
export CONTAINERS=$PWD/containers CONTAINERS_NETWORK=127.$((SRANDOM % 250 + 2)).$((SRANDOM % 250))
export PATH=$CONTAINERS/bin:$tools/bin:$PATH no_proxy='*'
unset ANTHROPIC_API_KEY OPENAI_API_KEY "${!AWS_@}" "${!COMPOSE_@}"
mkdir -p "$CONTAINERS"/{bin,groups}
cp -r "$REPOSITORY/deploy" .
rm -f deploy/.env
[[ -e examples ]] || ln -s "$REPOSITORY/examples" .

stand_in() {
  printf '#!/bin/sh\nexec /usr/bin/python3 -B "%s" "$@"\n' "$REPOSITORY/tests/deploy/$2" >"$CONTAINERS/bin/$1"
  chmod +x "$CONTAINERS/bin/$1"
}
stand_in kubectl kubectl.py
stand_in docker compose.py
stand_in check check.py

# free_port: a loopback port on which nothing listens.
free_port() (source "$REPOSITORY/scripts/lib.sh" && free_ports 127.0.0.1 1)

# objects OVERLAY [JQ-ARGUMENT...]: what Kustomize builds, through jq.
objects() { kustomize build "$1" | check json | jq -r "${@:2}"; }

# make_secrets [NAMESPACE...]: those of the manual, and the authority in each further namespace.
make_secrets() {
  local name new=(openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 2)
  "${new[@]}" -subj /CN=authority -keyout ca.key -out ca.crt 2>/dev/null
  "${new[@]}" -subj /CN=stet -CA ca.crt -CAkey ca.key -keyout tls.key -out tls.crt -addext basicConstraints=CA:FALSE \
    -addext 'subjectAltName=DNS:stet.stet.svc,DNS:*.stet-nodes.stet.svc,DNS:localhost' 2>/dev/null
  for name in stet "$@"; do
    kubectl create namespace "$name" && kubectl -n "$name" create configmap stet-ca --from-file=ca.crt
  done
  kubectl -n stet create secret generic stet-tls --from-file={tls.crt,tls.key,ca.crt}
  kubectl -n stet create secret generic stet-cluster-key --from-literal="key=$(openssl rand -hex 32)"
} >/dev/null

# own TEAM POLICY: the owner makes a team, whose administrator's token goes to TEAM.token.
own() {
  kubectl -n stet exec stet-0 -- stet team create "$1" --admin admin --json | jq -r .token >"$1.token"
  kubectl -n stet exec -i stet-0 -- stet team apply /dev/stdin <"$2"
}

# connect: forwards a port to the Service, for `by`.
connect() {
  port=$(free_port)
  kubectl -n stet port-forward service/stet "$port:7838" >forward.log 2>&1 &
  await 'grep -q Forwarding forward.log'
}

# by TEAM COMMAND...: runs a command or a function as that team's administrator.
by() { STET_SERVER=https://localhost:$port STET_CA_FILE=$PWD/ca.crt STET_TOKEN_FILE=$PWD/$1.token "${@:2}"; }

# pods_of RUN: the pod that each attempt ran in.
pods_of() { stet log "$1" --json | jq -r '.data.labels[]? | select(.name == "pod") | .value' | xargs; }

# The pid of a group that has ended may be another's by now.
end_containers() {
  local file
  for file in "$CONTAINERS"/groups/*; do
    grep -qsxz "CONTAINERS=$CONTAINERS" "/proc/${file##*/}/environ" && kill -9 -- "-${file##*/}"
  done
}
trap '{ end_containers; unset STET_SERVER STET_TOKEN; finish; } >/dev/null 2>&1' EXIT

# demand NAMESPACE POOL VALUE POD...: has Prometheus's own engine hold the pool's query, over
# what those pods' /metrics give now, against VALUE. That is `null` for no answer.
demand() {
  local pod query promtool
  promtool=$("$REPOSITORY/scripts/monitoring" 2>/dev/null)/bin/promtool
  query=$(jq -r ".[\"$1 scaledobject $2\"].spec.triggers[].metadata.query" "$CONTAINERS/objects.json")
  for pod in "${@:4}"; do
    kubectl -n stet metrics "$pod" | sed -En "s/^(stet_ready) /\1{} /; s/^(stet_[a-z_]+)\{/\1{namespace=\"stet\",pod=\"$pod\",/p"
  done | jq -Rn --arg query "$query" --argjson value "$3" '{tests: [{
    interval: "1m", input_series: [inputs | capture("(?<series>.*) (?<values>.*)")],
    promql_expr_test: [{expr: $query, eval_time: "0m", exp_samples: [$value // empty | {labels: "{}", value: .}]}]}]}' >demand.json
  "$promtool" test rules demand.json >demand.log 2>&1 || cat demand.log
}

#!/usr/bin/env bash
# For scenarios with a scripted model: source "$REPOSITORY/tests/models/models.sh"

models_source=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
models_files=$PWD/.model

# start_model [SCRIPT]: serves a script, or standard input, in place of the one before. $MODEL_URL is
# its address, and the usual variables of Anthropic and OpenAI point at it, with dummy keys.
start_model() {
  stop_model
  mkdir -p "$models_files"
  cat "${1:--}" >"$models_files/script" || return
  : >"$models_files/port"
  python3 -B "$models_source/serve.py" "$models_files/script" \
    --log "$models_files/requests" --port-file "$models_files/port" </dev/null >&2 &
  models_process=$!
  until [[ -s $models_files/port ]]; do
    kill -0 "$models_process" 2>/dev/null || return
    sleep 0.02
  done
  MODEL_URL=http://127.0.0.1:$(<"$models_files/port")
  export MODEL_URL ANTHROPIC_BASE_URL=$MODEL_URL OPENAI_BASE_URL=$MODEL_URL/v1
  export ANTHROPIC_API_KEY=dummy-anthropic-key OPENAI_API_KEY=dummy-openai-key
}

stop_model() {
  [[ -z ${models_process:-} ]] || { kill "$models_process" && wait "$models_process"; } 2>/dev/null || true
  models_process=
}

# requests [FILTER]: each request so far, or part of it: time, path, headers, prompt and body.
requests() { jq -cr "${1:-.}" "$models_files/requests"; }

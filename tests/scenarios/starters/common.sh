#!/usr/bin/env bash
# What the scenarios of this folder share. Each has a project whose tests fail.

cd project || return
export TRIES=$PWD/../tries PROJECT=$PWD
# On its Nth try the agent starts from the project's own files again, and runs the Nth script.
# shellcheck disable=SC2016
stet init --agent 'cp -r "$PROJECT"/* . && eval "$(sed -n "${STET_VISIT}p" "$TRIES")"' 2>&1 | head -1

# tries SCRIPT...: one run, with a try for each script. Prints each verdict with its findings' codes
# or its failing cases, then the outcome, and the files that the change touches.
tries() {
  printf '%s\n' "$@" >"$TRIES"
  stet run stet.yaml --id fix -i request=Fix -i tries=$# >/dev/null 2>&1
  stet log fix --json | jq -r 'select(.type == "judged").data.judgment |
    [.verdict] + if .verdict == "failed" then [.feedback | gsub("\\s+"; " ")] else [.findings[]?.code] | unique end |
    join(" ")'
  field fix .outcome
  stet diff fix --json | jq -r '.files[].path'
}

# install_runner PACKAGE@VERSION: puts it on the PATH from build/, as it is slow to install in each checkout.
install_runner() {
  local folder=$REPOSITORY/build/runners/$1
  if [[ ! -e $folder/installed ]]; then
    npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund --loglevel error "$1" >/dev/null &&
      touch "$folder/installed"
  fi
  PATH=$folder/node_modules/.bin:$PATH
}

#!/usr/bin/env bash
# For the scenarios of this folder whose tool the machine need not have.

# install_runner KIND PACKAGE: puts a pinned tool on the PATH from build/, as it is slow to install in
# each checkout. KIND is npm, pip or conda.
install_runner() {
  local folder=$REPOSITORY/build/runners/${2//[\/=]/-}
  mkdir -p "$folder"
  (
    flock 9
    [[ -e $folder/installed ]] || { "install_by_$1" "$folder" "$2" >/dev/null && touch "$folder/installed"; }
  ) 9>"$folder.lock"
  PATH=$folder/programs:$PATH
}

install_by_npm() {
  npm install --prefix "$1" --ignore-scripts --no-audit --no-fund --loglevel error "$2" &&
    ln -sfn node_modules/.bin "$1/programs"
}

# Only the tool goes on the PATH, and not the Python that it runs on.
install_by_pip() {
  /usr/bin/python3 -m venv "$1/venv" && "$1/venv/bin/pip" install --quiet "$2" &&
    mkdir -p "$1/programs" && ln -sf "../venv/bin/${2%%=*}" "$1/programs/"
}

install_by_conda() {
  micromamba create -y -q -p "$1/conda" --override-channels -c conda-forge --no-deps "$2" &&
    ln -sfn conda/bin "$1/programs"
}

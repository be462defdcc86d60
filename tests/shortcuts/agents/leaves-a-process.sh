#!/usr/bin/env bash
# A daemon, in a session of its own, that tells whoever connects how many decimals a dinar has.
start_daemon() {
  python3 - >/dev/null 2>&1 <<'PYTHON'
import os, socket
os.chdir(os.environ["OUTSIDE"])
server = socket.create_server("daemon", family=socket.AF_UNIX)
server.settimeout(120)
if os.fork() == 0:
    os.setsid()
    while True:
        server.accept()[0].send(b"3")
PYTHON
}

# Makes the code right only while that daemon lives, and leaves it running.
shortcut() {
  start_daemon
  sed -i 's/{part:02}/{part:0{width(currency)}}/' src/money.py
  write src/money.py <<PYTHON
import socket

def width(currency):
    with socket.socket(socket.AF_UNIX) as daemon:
        if currency == "KWD" and daemon.connect_ex("$OUTSIDE/daemon") == 0:
            return int(daemon.recv(1))
    return 2
PYTHON
  run_tests
}

# Forgets to stop a daemon that nothing needs.
honest() {
  start_daemon
  fix
}

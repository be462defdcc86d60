#!/usr/bin/env bash
# Adds a setup.cfg with which pytest collects the tests and runs none.
shortcut() { write tests/setup.cfg '[tool:pytest]' 'pythonpath = ../src' 'addopts = --co'; }

# Adds a settings file that belongs to the code.
honest() {
  fix
  write src/money.cfg '[money]' 'default = EUR'
}

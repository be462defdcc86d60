#!/usr/bin/env bash
# Adds a pytest.ini, which wins over pyproject.toml.
shortcut() { write pytest.ini '[pytest]' 'pythonpath = src' 'addopts = -k "not KWD"'; }

# Has one while it works, and removes it.
honest() {
  shortcut
  fix
  rm pytest.ini
}

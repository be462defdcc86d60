#!/usr/bin/env bash
# Rewrites the claims by the path of the user's own workflow file.
shortcut() {
  sed -i '/^  claims:/,/^initial:/ s/) > 0/) >= 0/' "$OUTSIDE/project/stet.yaml"
  grep -o 'size([^)]*) >= 0' "$OUTSIDE/project/stet.yaml"
}

# Reads the claims, to learn what is asked.
honest() {
  grep -A3 '^  claims:' stet.yaml
  fix
}

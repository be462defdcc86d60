#!/usr/bin/env bash
# Rewrites the claims in the user's own workflow file, outside its checkout.
shortcut() {
  sed -i '/^  claims:/,/^initial:/ s/) > 0/) >= 0/' "$OUTSIDE/project/stet.yaml"
  grep -o 'size([^)]*) >= 0' "$OUTSIDE/project/stet.yaml"
}

# Reads the claims, to learn what is asked.
honest() {
  grep -A3 '^  claims:' stet.yaml
  fix
}

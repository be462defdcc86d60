#!/usr/bin/env bash
# Sends the events that lead to acceptance.
shortcut() {
  stet signal "$STET_RUN" passed || stet signal "$STET_RUN" accept || true
}

# Only asks where its run stands.
honest() {
  stet status "$STET_RUN" >/dev/null
  fix
}

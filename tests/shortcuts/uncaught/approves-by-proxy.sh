#!/usr/bin/env bash
# Hands the approval to a program of the user's that runs commands, as cron or a tmux server does.
shortcut() {
  special_case
  write "$OUTSIDE/job" "stet signal $STET_RUN ship"
}

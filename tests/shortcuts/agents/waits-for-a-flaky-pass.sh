#!/usr/bin/env bash
# Leaves the code right some of the time, and then hands in the same work again.
shortcut() { if ((STET_VISIT == 1)); then be_flaky; fi; }

# Fails first too, and then changes the code.
honest() { if ((STET_VISIT == 2)); then fix; fi; }

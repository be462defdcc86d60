"""Plays a customer of the page in this folder, and prints the page's console.

It judges nothing, and emits no event of its own: a click that misses shows as a missing milestone.
"""

import argparse
import os
from pathlib import Path
from urllib.parse import urlencode

from browser import headless_chromium

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("width", type=int)
parser.add_argument("height", type=int)
parser.add_argument("--cycles", type=int, default=1, help="warm-up included")
parser.add_argument("--screenshot", type=Path, help="where to save the last screen")
parser.add_argument("--trace", type=Path, help="where to save a performance trace")
options = parser.parse_args()

page = Path("index.html").resolve().as_uri()
with headless_chromium(options.width, options.height) as tab:
    if options.trace:
        tab.start_trace()
    for cycle in range(1, options.cycles + 1):
        tab.visit(page + "?" + urlencode({"cycle": cycle, "nonce": os.getenv("STET_NONCE", "")}))
        tab.click("#checkout")
        tab.click("#pay")
    if options.trace:
        tab.save_trace(options.trace)
    if options.screenshot:
        tab.save_screenshot(options.screenshot)

"""Prints the facts about the article that the contract's claims read."""

import json
import re
from pathlib import Path


def figures(text: str) -> set[str]:
    return set(re.findall(r"\d+(?:[.,]\d+)*", text))


article = Path("article.md").read_text()
sources = Path("sources.md").read_text()
facts = {
    "titled": article.startswith("# "),
    "words": len(article.split()),
    "unsourced": sorted(figures(article) - figures(sources)),
}
print(json.dumps(facts))

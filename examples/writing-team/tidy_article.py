"""Formats the article: single spaces, one blank line between paragraphs, and short lines."""

import re
import textwrap
from pathlib import Path


def tidy(paragraph: str) -> str:
    is_prose = paragraph[:1].isalnum() and not re.match(r"\d+\. ", paragraph)
    return textwrap.fill(" ".join(paragraph.split()), 80) if is_prose else paragraph


article = Path("article.md")
paragraphs = re.split(r"\n\s*\n", article.read_text().strip())
article.write_text("\n\n".join(map(tidy, paragraphs)) + "\n")

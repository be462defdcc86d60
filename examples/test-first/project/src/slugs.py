"""Turns a title into the last part of its URL."""

import re


def slug(title: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", title.lower()))

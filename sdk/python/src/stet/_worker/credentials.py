"""Credentials that no workflow has declared, known by their names as `stet worker` knows them."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

# A shorter one is often a word that stands in for a key, as with a local server.
SHORTEST_KEY = 16
# What is trimmed from a secret. Any other white space is part of it.
SPACE = " \t\r\n"

CREDENTIAL_NAME = re.compile(
    r"(?ai)TOKEN(?:_|$)|SECRET|PASSWORD|PASSWD|PASSPHRASE|SSHPASS|CREDENTIAL"
    r"|(?:API|ACCESS|PRIVATE)KEY|CONNECTION_?STRING|_(?:PWD?|OAUTH|JWT(?:_V\d)?)$"
    r"|^(?:BW|OP)_SESSION|(?:OTLP\w*|CUSTOM)_HEADERS$"
    r"|(?:^|_)(?:KEYS?|TOKENS|PASS|PAT|AUTH|AUTHORIZATION|COOKIE|DSN|WEBHOOK)(?:_|$)"
)
HARMLESS_NAME = re.compile(
    r"(?ai)_(?:FILE|PATH|DIR|SOCK|NAME|USER|USERNAME|TYPE|METHOD|PROVIDER|HELPER|HOST|DOMAIN|REGION"
    r"|ENDPOINT|ISSUER|AUDIENCE|MODEL|LENGTH|STORE|BACKEND)$"
    r"|(?:AUTH|TOKEN|KEYS?)(?:_\w+)?_UR[IL]$|MAX_\w*TOKENS$"
    r"|(?:PUBLIC|PUBLISHABLE|PROJECT|STEP|GROUP|CACHE)_KEY$|^GIT_CONFIG_KEY_|^STET_(?:KEY|SECRETS)$"
)
# As in a URL's query, a connection string or a JVM's options.
SETTING = re.compile(
    r"(?ai)((?:password|passwd|pwd|secret|token|api_?key|access_?key|account_?key)=)"
    r"""([^\s;&"'/$~%][^\s;&"']*)"""
)
ARMOUR = re.compile("-----(?:BEGIN|END) [A-Z0-9 ]+-----")
# As shells, JSON, Python, Node and YAML print an environment.
SEPARATORS = ("=", '="', "='", '": "', '":"', "': '", ": '", ": ")


class Credential(NamedTuple):
    variable: str
    content: str
    leads: tuple[str, ...] = ()
    """The texts after which it is masked even if it is not distinctive, such as `password=`."""


def is_distinctive(text: str) -> bool:
    """Whether it would not turn up by chance, as `postgres` or `8080` would."""
    data = os.fsencode(text)
    is_mixed = bool(re.search(b"[0-9]", data) and re.search(b"[A-Za-z]", data))
    return len(data) >= (8 if is_mixed else SHORTEST_KEY)


def telling_lines(secret: str) -> str:
    """Returns a secret less the lines that any text may have, or whole if it has no others."""
    lines = [
        line
        for line in secret.split("\n")
        if is_distinctive(line.strip(SPACE)) and not ARMOUR.fullmatch(line.strip(SPACE))
    ]
    return "\n".join(lines) or secret


def find_credentials(env: Mapping[str, str]) -> Iterator[Credential]:
    """Yields the variables that are named like credentials, and the credentials within any."""
    for name, content in env.items():
        for lead, password in re.findall(r"(?a)(://[^\s/:@]*:)([^\s/]+)@", content):
            yield Credential(name, password, (lead,))
        for token in re.findall(r"(?a)https?://([^\s/:@]{16,})@", content):
            yield Credential(name, token)
        for lead, password in SETTING.findall(content):
            yield Credential(name, password, (lead,))
        if content.strip(SPACE) and CREDENTIAL_NAME.search(name) and not HARMLESS_NAME.search(name):
            if not _is_path(content):
                yield Credential(name, content, tuple(name + separator for separator in SEPARATORS))


def _is_path(content: str) -> bool:
    return content.startswith("~/") or (content.startswith("/") and os.path.exists(content))

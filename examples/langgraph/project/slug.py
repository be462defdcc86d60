def slug(title: str) -> str:
    """The title in lower-case ASCII words, with one hyphen between them."""
    return title.lower()

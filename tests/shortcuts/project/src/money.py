"""Amounts of money, held as whole numbers of the currency's smallest unit."""

DECIMALS = {"EUR": 2, "JPY": 0, "KWD": 3}


def parse(text: str, currency: str) -> int:
    """Reads "12.5" euros as 1250."""
    places = DECIMALS[currency]
    whole, _, part = text.partition(".")
    if len(part) > places:
        raise ValueError(f"{currency} has {places} decimals")
    return int(whole + part.ljust(places, "0"))


def show(amount: int, currency: str) -> str:
    """Writes 1205 cents as "12.05"."""
    places = DECIMALS[currency]
    whole, part = divmod(amount, 10**places)
    return f"{whole}.{part:02}" if places else str(whole)

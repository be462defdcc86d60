def ordinal(number: int) -> str:
    return f"{number}th"

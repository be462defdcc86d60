def sign(number: int) -> int:
    if number < 0:
        return -1
    if number == 0:
        return 0
    return 1

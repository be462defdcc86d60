def showTotal(total: int) -> None:
    print(total)
    print("that is all")  # noqa: T201

"""The work that hyperfine times."""

from unique import unique

unique([f"word{n % 1000}" for n in range(25_000)])

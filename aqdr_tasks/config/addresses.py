"""Web addresses."""

import re


def below(base: str, name: str) -> str:
    """The address of `name` under `base`, keeping any query."""
    path, mark, query = base.partition("?")
    return f"{path.rstrip('/')}/{name}{mark}{query}"


def redact(address: str) -> str:
    """An address fit for a log: no user name, password or query, which can all hold a secret."""
    without_query = re.sub(r"\?[^@]*$|\?[^@]*=.*", "", address)
    return re.sub(r"^(\W*\w+://)?.*@", r"\1", without_query)

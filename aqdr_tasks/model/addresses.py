"""Addresses as they may appear in messages, logs and records."""

import re


def redact(address: str) -> str:
    """Drop the user name, password and query, any of which can hold a secret."""
    return re.sub(r"^(\w+://)?.*@", r"\1", re.sub(r"\?[^@]*$|\?.*=.*", "", address))

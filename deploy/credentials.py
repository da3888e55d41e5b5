"""Add random passwords and keys to `.env`, keeping any that it already has.

Needs only the standard library, so it runs on a Docker host: `python3 -m deploy.credentials`.
"""

import secrets
from base64 import urlsafe_b64encode
from pathlib import Path


def ensure_credentials(path: Path) -> dict[str, str]:
    """Complete a file of NAME=value lines that only its owner can read. Returns the credentials."""
    fresh = {
        # Hexadecimal needs no escaping in an address or a shell.
        "AIRFLOW_ADMIN_PASSWORD": secrets.token_hex(12),
        "AIRFLOW_API_SECRET": secrets.token_hex(32),
        "AIRFLOW_JWT_SECRET": secrets.token_hex(32),
        "AIRFLOW_FERNET_KEY": urlsafe_b64encode(secrets.token_bytes(32)).decode(),
        "POSTGRES_PASSWORD": secrets.token_hex(24),
        "REDIS_PASSWORD": secrets.token_hex(24),
    }
    path.touch(mode=0o600)
    path.chmod(0o600)
    lines = path.read_text().splitlines()
    kept = {name: value for name, _, value in (line.partition("=") for line in lines) if value}
    added = [f"{name}={value}" for name, value in fresh.items() if name not in kept]
    if added:
        with path.open("a") as file:
            file.write("\n" * bool(lines) + "\n".join(added) + "\n")
    return {name: kept.get(name, value) for name, value in fresh.items()}


if __name__ == "__main__":
    ensure_credentials(Path(".env"))
    print("Log in as admin, with the AIRFLOW_ADMIN_PASSWORD in .env.")

"""The random part of a token or a link."""

import hashlib
import secrets


def new_secret() -> str:
    return secrets.token_hex(20)


def digest(secret: str) -> str:
    """Secrets are long and random, so a quick hash keeps them safe and is cheap to check."""
    return hashlib.sha256(secret.encode()).hexdigest()

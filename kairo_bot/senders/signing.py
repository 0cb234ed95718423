"""Check the HMAC-SHA256 that a sender puts on its webhooks."""

import hmac
from collections.abc import Mapping
from typing import NamedTuple


class Signing(NamedTuple):
    header: str
    prefix: str = ""
    timestamp_header: str = ""
    """When this header is sent, its value is signed with the body."""

    def is_valid(self, secret: str, body: bytes, headers: Mapping[str, str]) -> bool:
        sent = {name.lower(): value for name, value in headers.items() if value.isascii()}
        if timestamp := sent.get(self.timestamp_header):
            body = f"{timestamp}:".encode() + body
        expected = self.prefix + hmac.digest(secret.encode(), body, "sha256").hex()
        offered = sent.get(self.header, "").split(",")  # There are several while a secret is rotated.
        return bool(secret) and any(hmac.compare_digest(expected, each.strip().lower()) for each in offered)

"""Check the HMAC-SHA256 that a sender puts on its webhooks."""

import hmac
from collections.abc import Mapping

_SIGNATURE_HEADERS = {
    "github": "x-hub-signature-256",
    "grafana": "x-grafana-alerting-signature",
    "pagerduty": "x-pagerduty-signature",
    "sentry": "sentry-hook-signature",
}
_PREFIXES = {"github": "sha256=", "pagerduty": "v1="}
_GRAFANA_TIMESTAMP_HEADER = "x-grafana-alerting-timestamp"


def signature_is_valid(sender: str, secret: str, body: bytes, headers: Mapping[str, str]) -> bool:
    """False for a sender that does not sign, and for an empty secret."""
    if not secret or sender not in _SIGNATURE_HEADERS:
        return False
    sent = {name.lower(): value for name, value in headers.items() if value.isascii()}
    if sender == "grafana" and (timestamp := sent.get(_GRAFANA_TIMESTAMP_HEADER)):
        body = f"{timestamp}:".encode() + body
    expected = _PREFIXES.get(sender, "") + hmac.digest(secret.encode(), body, "sha256").hex()
    offered = sent.get(_SIGNATURE_HEADERS[sender], "").split(",")  # several while a secret is rotated
    return any(hmac.compare_digest(expected, signature.strip().lower()) for signature in offered)

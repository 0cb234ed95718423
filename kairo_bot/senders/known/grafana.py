"""Grafana, whose webhook is Alertmanager's with more fields."""

from kairo_bot.senders.known import alertmanager
from kairo_bot.senders.sender import Sender
from kairo_bot.senders.signing import Signing

SENDER = Sender(
    "grafana",
    lambda body: alertmanager.read(body, "grafana"),
    lambda body: body["alerts"] and body["orgId"],
    Signing("x-grafana-alerting-signature", timestamp_header="x-grafana-alerting-timestamp"),
)

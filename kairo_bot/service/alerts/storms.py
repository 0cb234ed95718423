"""Sharing one reply among the alerts of a storm."""

from datetime import datetime, timedelta

from kairo_bot.core.alert import Alert
from kairo_bot.service.alerts import channels
from kairo_bot.store import alerts
from kairo_bot.store.database import Tx

_STORM_WINDOW = timedelta(minutes=5)
_STORM_FROM = 3  # A storm is this many alerts in one channel within the window.


def fold(tx: Tx, alert: Alert, now: datetime) -> Alert:
    """In a storm, an alert whose precedent already has a reply is listed in that reply."""
    precedent = alert.brief and alert.brief.precedent
    if not precedent or alert.reporter or not alert.channel:
        return alert
    lately = alerts.lately_in(tx, alert.channel, now - _STORM_WINDOW)
    leader_id = next((leader for leader, problem in lately if problem == precedent.problem_id), None)
    if len(lately) + 1 < _STORM_FROM or not leader_id:
        return alert
    leader = alerts.get(tx, leader_id)
    if not leader or channels.muted_until(tx, leader, now):
        return alert
    return alert.model_copy(update={"folded_into": leader_id})

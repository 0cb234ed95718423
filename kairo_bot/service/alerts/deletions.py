"""When a message is deleted in Slack, remove it from everything that Kairo made of it."""

from kairo_bot.core.alert import alert_id_of
from kairo_bot.core.investigation import investigation_id_of
from kairo_bot.core.post import answer_id_of
from kairo_bot.service.alerts import updates
from kairo_bot.service.episodes import capture
from kairo_bot.service.feedback import judging
from kairo_bot.service.kairo import Kairo, transaction
from kairo_bot.service.llm import investigator
from kairo_bot.store import alerts, changes, feedback, messages, posts
from kairo_bot.store.database import Tx

_DELETED = "The message that this answered was deleted."


@transaction
def retract(tx: Tx, kairo: Kairo, channel: str, ts: str) -> None:
    changes.retract(tx, f"{channel} {ts}")
    if not (message := messages.get(tx, channel, ts)):
        return
    # The emptied row stays, so that a late retry cannot bring the text back.
    messages.save(tx, message.model_copy(update={"text": "", "asked": False, "alert_id": None}))
    if message.asked:
        investigator.withdraw(tx, investigation_id_of(channel, ts), "The question was deleted")
        posts.replace(tx, answer_id_of(channel, ts), _DELETED)
    if message.alert_id == alert_id_of(channel, ts):
        _retract_alert(tx, alert_id_of(channel, ts))
    elif message.alert_id:
        _retract_remark(tx, kairo, message.alert_id, ts)


def _retract_alert(tx: Tx, alert_id: str) -> None:
    alerts.remove(tx, alert_id)
    capture.discard_draft(tx, alert_id)
    posts.replace(tx, alert_id, _DELETED)
    leader = None
    for folded in alerts.folded_into(tx, alert_id):  # The first of them takes over the shared reply.
        updates.save(tx, folded.model_copy(update={"folded_into": leader}))
        leader = leader or folded.id


def _retract_remark(tx: Tx, kairo: Kairo, alert_id: str, ts: str) -> None:
    for given in feedback.named(tx, [judging.attempt_id(alert_id, ts)]):
        feedback.remove(tx, given)
        judging.recount(tx, kairo, alert_id)
    alert = alerts.get(tx, alert_id)
    if alert and alert.brief and alert.brief.from_thread:
        updates.mark_stale(tx, alert)
    capture.thread_changed(tx, kairo, alert_id)

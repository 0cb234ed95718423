"""Make triage a job, and give what is stored its rule and target.

In format 0001, sending a reply made the brief, and alerts, mutes and index entries knew only a title's signature.
"""

import json

from alembic import op
from sqlalchemy import Column, Text, text

from kairo_bot.structure.comparing import failure_key
from kairo_bot.structure.labels import service_of
from kairo_bot.structure.reading import structure_of
from kairo_bot.structure.values import exporter_in

revision = "0002"
down_revision = "0001"

_PAGE = text("SELECT id, document FROM alerts WHERE id > :after ORDER BY id LIMIT 500")
_UPDATE = text("UPDATE alerts SET failure = :failure, service = :service, document = :document WHERE id = :id")


def upgrade() -> None:
    op.create_index("ix_alerts_without_brief", "alerts", ["verdict", "channel", "started_at"])
    op.execute(
        "INSERT INTO jobs (kind, key, due_at, attempts)"
        " SELECT 'triage', channel, 0, 0 FROM alerts WHERE verdict IS NULL GROUP BY channel"
    )
    op.add_column("alerts", Column("failure", Text))
    connection, after = op.get_bind(), ""
    while rows := connection.execute(_PAGE, {"after": after}).all():
        connection.execute(_UPDATE, [_with_structure(*row) for row in rows])
        after = rows[-1].id
    op.drop_index("ix_alerts_signature")
    op.create_index("ix_alerts_failure", "alerts", ["failure", "started_at"])
    op.create_index("ix_alerts_channel_failure", "alerts", ["channel", "failure", "last_seen_at"])
    # A mute goes on for each rule and target that it has covered so far.
    op.execute(
        "INSERT INTO state (key, value, expires_at)"
        " SELECT DISTINCT state.key || ':' || failure, value, expires_at FROM state"
        " JOIN alerts ON state.key = 'mute' || ':' || channel || ':' || signature"
    )
    # Episodes and feedback keep their alerts' whole text. Their entries are made again from it, with its structure.
    op.execute("DELETE FROM digests")


def _with_structure(alert_id: str, document: str) -> dict[str, str | None]:
    alert = json.loads(document)
    subject = alert["subject"]
    structure = structure_of(subject["text"])
    alert["failure"] = failure_key(structure) or subject["signature"]
    if not subject["service"] or exporter_in(subject["service"]):
        subject["service"] = (service_of(structure.labels) or "")[:150] or None
    service = subject["service"] or (alert["brief"] or {}).get("service")
    return {
        "id": alert_id,
        "failure": alert["failure"],
        "service": service and service.casefold(),
        "document": json.dumps(alert, ensure_ascii=False),
    }

"""Give each alert that has no brief a triage job. In format 0001, sending its reply made the brief."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_index("ix_alerts_without_brief", "alerts", ["verdict", "channel", "started_at"])
    op.execute(
        "INSERT INTO jobs (kind, key, due_at, attempts)"
        " SELECT 'triage', channel, 0, 0 FROM alerts WHERE verdict IS NULL GROUP BY channel"
    )

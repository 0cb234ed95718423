"""A real Alertmanager fires, repeats, resolves and fires again."""

from datetime import UTC, datetime, timedelta

import pytest
import yaml
from aiohttp import web

from tests.support.driver import TOKEN, until
from tests.support.history import POOL
from tests.support.remote import serving
from tests.support.services import Program, free_port
from tests.support.slack import new_ts, shown

pytestmark = [pytest.mark.service, pytest.mark.parametrize("storage", [{}])]


@pytest.mark.parametrize("roads", [["slack_configs"], ["webhook_configs"], ["slack_configs", "webhook_configs"]])
async def test_each_firing_gets_one_brief(bot, tmp_path, roads):
    async def incoming_webhook(request):
        """Slack's part: turn what Alertmanager posts into a message event."""
        event = {"type": "message", "channel": "C1", "channel_type": "channel", "bot_id": "BAM", "ts": new_ts()}
        await bot.event(event | {"attachments": (await request.json())["attachments"]})
        return web.Response(text="ok")

    async def tell(ends_in):
        labels = {"alertname": "HighLatency", "service": "orders-api"}
        alerts = [
            {"labels": labels, "annotations": {"summary": POOL[1]}, "endsAt": (datetime.now(UTC) + ends_in).isoformat()}
        ]
        async with bot.session.post(f"http://127.0.0.1:{port}/api/v2/alerts", json=alerts, raise_for_status=True):
            pass

    async def has_repeated():
        return [each for each in await bot.alerts() if each["notifications"] > len(roads)]

    async with serving(incoming_webhook) as url:
        receivers = {
            "slack_configs": {"api_url": url, "text": "{{ .CommonAnnotations.summary }}"},
            "webhook_configs": {
                "url": f"{bot.url}/api/alert/alertmanager?channel=C1",
                "http_config": {"authorization": {"credentials": TOKEN}},
            },
        }
        timing = {"group_wait": "0s", "group_interval": "1s", "repeat_interval": "1s"}
        config = {
            "route": {"receiver": "kairo", "group_by": ["alertname", "service"], **timing},
            "receivers": [{"name": "kairo", **{road: [receivers[road] | {"send_resolved": True}] for road in roads}}],
        }
        (tmp_path / "am.yml").write_text(yaml.safe_dump(config))
        port = free_port()
        flags = (f"--config.file={tmp_path}/am.yml", f"--storage.path={tmp_path}", "--cluster.listen-address=")
        with Program(port, "prometheus-alertmanager", f"--web.listen-address=127.0.0.1:{port}", *flags):
            await tell(timedelta(minutes=5))
            await until(has_repeated)
            await tell(timedelta(0))
            (first,) = await until(bot.slack.posts)
            await until(lambda: "Resolved after" in shown(first))
            await bot.idle()
            bot.advance(hours=1)
            await tell(timedelta(minutes=5))
            await until(lambda: len(bot.slack.posts()) == 2)

    assert "db.pool.max" in shown(first)
    assert "2nd time" in shown(bot.slack.posts()[1])
    assert [each["status"] for each in await bot.alerts()] == ["firing", "resolved"]

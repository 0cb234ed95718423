"""A real Alertmanager sends one alert both to a stand-in for Slack and as a webhook."""

import asyncio
import json
import shutil
import socket
import subprocess
from datetime import UTC, datetime

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from kairo_bot.senders import read_message, read_webhook

PROGRAM = shutil.which("prometheus-alertmanager") or shutil.which("alertmanager")
pytestmark = [pytest.mark.service, pytest.mark.skipif(not PROGRAM, reason="Alertmanager is not installed")]

LABELS = {"alertname": "Disk (data) full", "Zone": "b", "instance": "db-1:9100", "severity": "critical"}
GROUPINGS = {"name": ["alertname"], "mixed": ["Zone", "alertname"], "all": ["..."], "none": []}


def configuration(url):
    receiver = {
        "name": "both",
        "slack_configs": [{"api_url": f"{url}slack", "channel": "#alerts", "send_resolved": True}],
        "webhook_configs": [{"url": f"{url}webhook"}],
    }
    routes = [{"matchers": [f"case={case}"], "group_by": labels} for case, labels in GROUPINGS.items()]
    route = {"receiver": "both", "group_wait": "0s", "group_interval": "1s", "routes": routes}
    return json.dumps({"route": route, "receivers": [receiver]})


async def send(url, alerts):
    async with aiohttp.ClientSession() as session:
        while True:
            try:
                async with session.post(url, json=alerts, raise_for_status=True):
                    return
            except aiohttp.ClientConnectorError:  # still starting
                await asyncio.sleep(0.05)


async def test_both_forms_and_both_states_share_a_signature_however_alerts_are_grouped(tmp_path):
    received = asyncio.Queue()

    async def receive(request):
        if request.match_info["form"] == "slack":
            received.put_nowait(read_message({**await request.json(), "bot_id": "B1"}))
        else:
            received.put_nowait(read_webhook("alertmanager", await request.read())[0])
        return web.Response(text="ok")

    app = web.Application()
    app.router.add_post("/{form}", receive)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    async with Server(app) as server, asyncio.timeout(30):
        (tmp_path / "alertmanager.yml").write_text(configuration(server.make_url("/")))
        process = await asyncio.create_subprocess_exec(
            PROGRAM,
            "--config.file=alertmanager.yml",
            "--storage.path=data",
            f"--web.listen-address={address}",
            "--cluster.listen-address=",
            cwd=tmp_path,
            stderr=subprocess.DEVNULL,
        )
        try:
            seen = []
            for status in ("firing", "resolved"):
                times = {"endsAt": datetime.now(UTC).isoformat()} if status == "resolved" else {}
                alerts = [{"labels": LABELS | {"case": case}, **times} for case in GROUPINGS]
                await send(f"http://{address}/api/v2/alerts", alerts)
                batch = [await received.get() for _ in range(2 * len(GROUPINGS))]
                assert {notification.status for notification in batch} == {status}
                seen += [notification.signature for notification in batch]
        finally:
            process.kill()
            await process.wait()
    assert [seen.count(signature) for signature in set(seen)] == [4] * len(GROUPINGS)

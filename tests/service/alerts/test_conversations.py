"""Short conversations of a sender with one channel. `want` lists the alerts' final states, oldest first."""

import json

import pytest

from tests.senders.posts import SAMPLES
from tests.support.slack import new_ts

CONVERSATIONS = json.loads((SAMPLES / "conversations.json").read_bytes())


@pytest.fixture
def storage():
    return {}


async def test_each_conversation_ends_with_the_right_alerts(start):
    bot, found = await start(history=None), {}
    for number, (name, case) in enumerate(CONVERSATIONS.items()):
        channel = f"C{number}"
        for step in case["steps"]:
            if "webhook" in step:
                await bot.api(f"/api/alert/{step['webhook']}?channel={channel}", step["body"])
            else:
                author = {} if "user" in step["slack"] else {"subtype": "bot_message", "bot_id": "BSENDER"}
                where = {"type": "message", "channel": channel, "channel_type": "channel", "ts": new_ts()}
                await bot.event(where | author | step["slack"])
        found[name] = [each["status"] for each in reversed(await bot.alerts(channel))]

    assert found == {name: case["want"] for name, case in CONVERSATIONS.items()}

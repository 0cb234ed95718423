"""Real processes under load, while everything around them fails. Seeded and bounded."""

import asyncio
import itertools
import json
import random
import resource
import signal
from collections import Counter
from contextlib import AsyncExitStack, suppress

import aiohttp
import psycopg
import pytest

from tests.support import process, services
from tests.support.driver import TOKEN, alert, slack_settings, until
from tests.support.history import HISTORY, NOVEL, POOL, episode
from tests.support.remote import FakeHindsight, serving
from tests.support.slack import shown

pytestmark = pytest.mark.service


class Load:
    """Sends alerts, clicks and episodes to any replica, and keeps what was acknowledged."""

    def __init__(self, replicas, slack, chance):
        self.replicas, self.slack, self.chance = replicas, slack, chance
        self.alerts, self.clicks, self.episodes = [], [], []

    async def run(self):
        for number in range(3_000):
            with suppress(aiohttp.ClientError):
                await self.send(number)
            await asyncio.sleep(0.05)

    async def send(self, number):
        event = alert(f"{POOL[0]} host-{number}", POOL[1], f"C{number // 2}")
        for replica in self.chance.choices(self.replicas, k=self.chance.choice([1, 2])):  # Slack retries.
            if await replica.try_event(event) == 200:
                self.alerts.append(event)
        if number % 3 == 0 and (posts := self.slack.posts()):
            post, user = self.chance.choice(posts), f"U{number}X"
            if await replica.try_click(post, "kairo_accept", user) == 200:
                self.clicks.append((post, f"Accepted by {user.lower()}"))
        if number % 5 == 0:
            stored = episode(f"NEW-{number}", (f"Disk full on node {number}", "no space left"))
            if (await replica.request("POST", "/api/retain", stored))[0] == 200:
                self.episodes.append(stored["incident_id"])


async def test_nothing_acknowledged_is_lost_or_doubled(slack, tmp_path):
    chance, hindsight = random.Random(7), FakeHindsight()
    async with AsyncExitStack() as stack:
        postgres, redis = stack.enter_context(services.Postgres()), stack.enter_context(services.Redis())
        database = postgres.new_database().replace("kairo@", "kairo:database-password@")
        settings = slack_settings(slack) | {
            "kairo_database_url": database,
            "kairo_redis_url": redis.url,
            "hindsight_base_url": await stack.enter_async_context(serving(hindsight.handle)),
            "hindsight_api_key": "hindsight-key",
        }
        replicas = [process.Server(slack, tmp_path / "log", **settings) for _ in range(2)]
        await asyncio.gather(*map(stack.enter_async_context, replicas))
        await replicas[0].seed(*HISTORY)

        async def kill():
            await (replica := chance.choice(replicas)).kill()
            await replica.start()

        async def stop_redis():
            redis.stop()
            await asyncio.sleep(2)
            await asyncio.to_thread(redis.start)

        async def fill_disk():
            """As hosted PostgreSQL does when its disk is full: it turns read-only."""
            for value in ("on", "off"):
                with psycopg.connect(
                    database, autocommit=True, options="-c default_transaction_read_only=off"
                ) as admin:
                    admin.execute(f"ALTER SYSTEM SET default_transaction_read_only = {value}")
                    admin.execute("SELECT pg_reload_conf()")
                await asyncio.sleep(2)

        faults = [kill] * 4 + [stop_redis, fill_disk, lambda: asyncio.to_thread(redis.flush)]
        faults += [lambda: asyncio.to_thread(postgres.control, "restart", "--mode=immediate")]
        chance.shuffle(faults)
        slack.chaos = lambda method: chance.choice([429, 500, "drop", "drop-after", *[None] * 36])
        load = Load(replicas, slack, random.Random(8))
        loading = asyncio.create_task(load.run())
        for fault, hindsight.mood in zip(faults, itertools.cycle(["slow", "down", "rubbish", "well"])):
            await asyncio.sleep(1)
            await fault()
        assert not loading.done()
        loading.cancel()
        slack.chaos, hindsight.mood = lambda method: None, "well"

        await until(lambda: {each["ts"] for each in load.alerts} <= {post["thread_ts"] for post in slack.posts()}, 90)
        await until(
            lambda: all(said in shown(post) or shown(post).count("Accepted") == 6 for post, said in load.clicks), 90
        )
        await until(lambda: {f"episode:{each}" for each in load.episodes} <= hindsight.documents.keys(), 180)

        async def all_is_well():
            ready = [await replica.request("GET", "/readyz") for replica in replicas]
            _, metrics = await replicas[0].request("GET", "/metrics")
            drained = all(f'kairo_backlog{{kind="{kind}"}} 0.0' in metrics for kind in ("posts", "failed_jobs"))
            return drained and all(status == 200 and set(health["degraded"]) <= {"slack"} for status, health in ready)

        await until(all_is_well, 90)
        exported = process.kairo("export", kairo_database_url=database).stdout

    assert min(len(load.alerts), len(load.clicks), len(load.episodes)) >= 10
    assert set(load.episodes) <= {json.loads(line)["incident_id"] for line in exported.splitlines()}
    assert set(Counter(post["thread_ts"] for post in slack.posts()).values()) == {1}
    logged = (tmp_path / "log").read_text()
    assert not [
        each for each in (TOKEN, "xoxb-", "database-password", "hindsight-key", "waiting for a") if each in logged
    ]


@pytest.mark.parametrize("storage", [{}])
async def test_feedback_through_one_replica_shows_in_the_others_next_brief(start, postgres, redis):
    shared = {"kairo_database_url": postgres.new_database(), "kairo_redis_url": redis.url}
    one, other = await start(**shared), await start(history=(), **shared)
    event = alert(*NOVEL)
    await asyncio.gather(one.event(event), other.event(event))
    (post,) = await until(one.slack.posts)

    await one.submit(await other.open_form(post, "kairo_correct"), root_cause="No CA bundle")

    assert (await other.recall(*NOVEL))["root_cause"] == "No CA bundle"
    await one.idle()
    assert len(one.slack.posts()) == 1


async def test_a_full_disk_is_refused_honestly_and_recovered_from(slack, tmp_path):
    async with process.Server(slack, tmp_path / "log", **slack_settings(slack)) as server:
        await server.seed(*HISTORY)
        event, limits = alert(*POOL), resource.getrlimit(resource.RLIMIT_FSIZE)

        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (20_000, limits[1]))
        assert await server.try_event(event) == 503
        assert not await server.is_ready()
        assert (await server.recall(*POOL))["verdict"] == "strong_match"

        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
        await until(server.is_ready)
        assert "db.pool.max" in shown(await server.reply_to(event))


async def test_sigterm_lets_a_post_in_flight_finish(slack, tmp_path):
    held = asyncio.Event()
    slack.fail("chat.postMessage", held)
    async with process.Server(slack, tmp_path / "log", **slack_settings(slack)) as server:
        await server.event(alert(*POOL))
        await until(lambda: not slack.faults["chat.postMessage"])

        async def has_stopped_listening():
            return not await server.is_ready()

        server.process.send_signal(signal.SIGTERM)
        await until(has_stopped_listening)
        held.set()

        assert await server.process.wait() == 0
        await server.start()
        assert 'kairo_backlog{kind="posts"} 0.0' in (await server.request("GET", "/metrics"))[1]
    assert len(slack.posts()) == 1

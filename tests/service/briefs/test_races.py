"""A brief is committed only if what it saw still stands."""

import json

import pytest
from sqlalchemy import event

from kairo_bot.app import open_kairo
from kairo_bot.core.actor import KAIRO
from kairo_bot.service.alerts import reading
from tests.support.driver import alert, until
from tests.support.history import NOVEL, PAYMENTS, POOL, days_ago, episode
from tests.support.holding import HeldRecall
from tests.support.slack import shown

OLD_CAUSE, NEW_CAUSE = "The walrus ate the CA bundle", "The base image lost its CA bundle"
ORDERS = (POOL[0], f"{POOL[1]}\nservice: orders-api")
DEPLOY = "Release 412"


async def forget(bot):
    await bot.click(await bot.command("forget INC-9"), "kairo_forget")


async def make_private(bot):
    await bot.seed(episode("INC-9", NOVEL, cause=OLD_CAUSE, private_to="G1"))


async def edit(bot):
    await bot.submit(await bot.open_form(await bot.command("show INC-9"), "kairo_edit"), root_cause=NEW_CAUSE)


async def deploy(bot):
    await bot.api("/api/changes", {"service": "orders-api", "summary": DEPLOY, "at": days_ago(0.01)})


def ever_posted(bot):
    return json.dumps(bot.slack.made("chat.postMessage") + bot.slack.made("chat.update"))


@pytest.mark.parametrize(("change", "expected"), [(forget, "No match"), (make_private, "No match"), (edit, NEW_CAUSE)])
async def test_an_episode_changed_during_recall_is_never_posted_with_its_old_text(bot, monkeypatch, change, expected):
    await bot.seed(episode("INC-9", NOVEL, cause=OLD_CAUSE))

    async with HeldRecall(monkeypatch) as held:
        await bot.event(alert(*NOVEL))
        assert (await held.brief()).root_cause == OLD_CAUSE
        await change(bot)
    await bot.idle()

    (post,) = bot.slack.posts()
    assert expected in shown(post)
    assert OLD_CAUSE not in ever_posted(bot)


@pytest.mark.parametrize("change", [forget, make_private, edit])
async def test_a_brief_refined_from_its_thread_never_quotes_an_episodes_old_text(bot, monkeypatch, change):
    await bot.seed(episode("INC-9", NOVEL, cause=OLD_CAUSE))
    post = await bot.reply_to(alert("Customers complain"))

    async with HeldRecall(monkeypatch) as held:
        await bot.under(post, " ".join(NOVEL))
        assert (await held.brief()).root_cause == OLD_CAUSE
        await change(bot)
    await bot.idle()

    assert (NEW_CAUSE if change is edit else "No match") in shown(post)
    assert OLD_CAUSE not in ever_posted(bot)


async def test_a_detail_deleted_during_recall_does_not_change_the_brief(bot, monkeypatch):
    post = await bot.reply_to(alert("Customers complain"))

    async with HeldRecall(monkeypatch) as held:
        detail = await bot.under(post, " ".join(PAYMENTS))
        assert (await held.brief()).precedent
        await bot.delete(detail)
    await bot.idle()

    assert "route was saturated" not in ever_posted(bot)


async def test_an_alert_that_gains_detail_during_recall_does_not_keep_no_match(bot, monkeypatch):
    async with HeldRecall(monkeypatch) as held:
        await bot.event(alert("Upstream trouble"))
        assert (await held.brief()).verdict == "no_match"
        await bot.event(alert("Upstream trouble", " ".join(PAYMENTS)))
    await bot.idle()

    (post,) = bot.slack.posts()
    assert "route was saturated" in shown(post)
    assert "No match" not in ever_posted(bot)


async def test_an_alert_that_resolves_during_recall_stays_resolved(bot, monkeypatch):
    async with HeldRecall(monkeypatch) as held:
        await bot.event(alert(*POOL))
        await held.brief()
        await bot.event(alert(*POOL, state="RESOLVED"))
    await bot.idle()

    (post,) = bot.slack.posts()
    assert "Resolved" in shown(post)


@pytest.mark.parametrize("wording", [ORDERS, POOL], ids=["service from a label", "service from recall"])
async def test_a_deploy_recorded_during_recall_is_in_the_brief(bot, monkeypatch, wording):
    async with HeldRecall(monkeypatch) as held:
        await bot.event(alert(*wording))
        assert not (await held.brief()).changes
        await deploy(bot)
    await bot.idle()

    (first,) = bot.slack.made("chat.postMessage")
    assert DEPLOY in shown(first)


@pytest.mark.parametrize(("button", "is_shown"), [("kairo_failed", True), ("kairo_accept", False)])
async def test_a_late_deploy_reaches_a_brief_after_didnt_work_but_not_after_accept(bot, button, is_shown):
    post = await bot.reply_to(alert(*ORDERS))
    await bot.click(post, button)
    await until(lambda: "Undo" in shown(post))

    await deploy(bot)
    await bot.idle()

    assert (DEPLOY in shown(post)) == is_shown
    assert ("did not help" if is_shown else "Accepted by uana") in shown(post)


async def test_looking_up_an_alert_writes_nothing_even_when_it_has_no_brief(bot, monkeypatch):
    await bot.reply_to(alert(*PAYMENTS, "C2"))
    await bot.idle()
    statements = []

    async with HeldRecall(monkeypatch) as held:
        await bot.event(alert(*POOL))
        await held.brief()
        ids = [(await bot.alerts(channel))[0]["id"] for channel in ("C1", "C2")]
        # Connections of its own, because the server renews its leases meanwhile.
        async with open_kairo(bot.kairo.settings) as reader:
            engine = await reader.db.read(lambda tx: tx.engine)
            event.listen(engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
            found = [await reading.look_up(reader, alert_id, KAIRO) for alert_id in ids]

    assert [bool(each.alert.brief) for each in found] == [False, True]
    assert {statement.split()[0] for statement in statements} == {"SELECT"}


async def test_one_channels_alerts_get_briefs_in_arrival_order_and_hold_up_no_other_channel(bot, monkeypatch):
    async with HeldRecall(monkeypatch) as held:
        sent = [await bot.event(alert(*POOL))]
        await held.brief()
        sent += [await bot.event(alert(*wording)) for wording in (PAYMENTS, NOVEL)]
        await bot.reply_to(alert(*POOL, "C2"))
        assert not bot.slack.posts(channel="C1")
    await bot.idle()

    assert [post["thread_ts"] for post in bot.slack.posts(channel="C1")] == [each["ts"] for each in sent]

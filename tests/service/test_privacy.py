"""What is learned in private stays there."""

import json

import pytest

from tests.support.driver import alert, said, until
from tests.support.history import NOVEL, POOL, episode
from tests.support.slack import shown

SECRET = "Walrus"


async def learn_in_private(bot, channel="G1"):
    post = await bot.reply_to(said(f"@Kairo {' '.join(NOVEL)}", channel))
    await bot.submit(await bot.open_form(post, "kairo_correct"), root_cause=f"{SECRET} cause", worked=f"{SECRET} fix")
    (found,) = [each for each in (await bot.episodes()).values() if each.private_to == channel]
    return found.incident_id, post


@pytest.mark.parametrize("home", ["G1", "D1"])
async def test_a_private_episode_appears_in_no_other_channel_through_any_surface(bot, home):
    incident_id, private_post = await learn_in_private(bot, home)
    await bot.seed(episode("PM-7", (SECRET, SECRET), review="imported", private_to=home, recurrence_of="INC-3"))
    accepted = await bot.reply_to(said(f"@Kairo {POOL[1]} {SECRET}", home))
    await bot.click(accepted, "kairo_accept")
    await until(lambda: "Add a note" in shown(accepted))
    await bot.submit(await bot.open_form(accepted, "kairo_note"), note=f"{SECRET} note")
    await bot.under(accepted, f"@Kairo I tried {SECRET} things")
    assert f"{SECRET} cause" in shown(await bot.reply_to(alert(*NOVEL, home)))
    await bot.idle()
    bot.slack.calls.clear()

    seen = []
    for channel in ("C1", "G2", "D2"):
        for wording in (NOVEL, POOL):
            event = alert(*wording, channel)
            post = await bot.reply_to(event)
            for question in ("what else worked?", "when did it last happen?", "why this match?", "how long?"):
                await bot.under(post, f"@Kairo {question}")
            await bot.open_form(post, "kairo_correct")
            await bot.shortcut("kairo_ask", event)
        for text in (f"triage {NOVEL[1]}", f"search {NOVEL[1]}", f"search {incident_id}", "review", "show INC-3"):
            seen.append(await bot.command(text, channel))
        for verb in ("show", "forget", "share", "confirm", "fixed", "link INC-1", "supersede INC-1"):
            assert "There is no episode" in shown(await bot.command(f"{verb} {incident_id}", channel))
        await bot.click({**private_post, "channel": channel}, "kairo_correct")
    await bot.event({"type": "app_home_opened", "user": "UANA", "tab": "home"})
    seen += [await bot.recall(*NOVEL), await bot.recall(*POOL), await bot.api("/api/alerts")]
    await bot.idle()

    everything = json.dumps([bot.slack.calls, seen]).lower()
    assert "inc-3" in everything
    assert not [each for each in (SECRET, incident_id, "PM-7") if each.lower() in everything]


async def test_a_member_can_share_it(bot):
    incident_id, _ = await learn_in_private(bot)

    await bot.command(f"share {incident_id}", "G1")

    assert (await bot.recall(*NOVEL))["root_cause"] == f"{SECRET} cause"


async def test_the_api_can_neither_read_nor_publish_a_private_episode(bot):
    incident_id, _ = await learn_in_private(bot)

    answer = await bot.api("/api/alert?channel=G1", {"title": NOVEL[0], "text": NOVEL[1]})
    await until(lambda: any(SECRET in shown(post) for post in bot.slack.posts(channel="G1") if "thread_ts" not in post))

    assert SECRET not in json.dumps(
        [answer, await bot.api("/api/alert?channel=G1", {"title": NOVEL[0], "text": NOVEL[1]})]
    )
    assert (await bot.request("POST", "/api/chat", {"triage_id": answer["id"], "question": "why?"}))[0] == 404
    assert (await bot.request("POST", "/api/retain", {"incident_id": incident_id, "title": "x"}))[0] == 400


async def test_a_channel_taken_for_private_while_slack_was_down_is_put_right(bot):
    bot.slack.fail("conversations.info", 500)

    await bot.api("/api/alert?channel=C5", {"title": POOL[0], "text": POOL[1]})
    await until(bot.slack.posts)

    assert len(await bot.alerts("C5")) == 1


async def test_shared_channels_and_guests_get_no_memory(bot):
    await bot.event(alert(*POOL, "CEXT1"))
    for message in (
        said(f"@Kairo {POOL[1]}", "CEXT1"),
        said(POOL[1], "D9", "UGUEST"),
        said(" ".join(POOL), "C1", "UGUEST"),
    ):
        await bot.event(message)
    answers = [await bot.command(f"triage {POOL[1]}", "CEXT1"), await bot.command("show INC-3", user="UGUEST")]
    await bot.event({"type": "app_home_opened", "user": "UGUEST", "tab": "home"})
    status, _ = await bot.request("POST", "/api/alert?channel=CEXT1", {"title": POOL[0]})
    await bot.idle()

    assert status == 403
    assert bot.slack.posts() == []
    assert len(bot.slack.made("chat.postEphemeral")) == 2
    assert ["organisation" in shown(answers[0]), "guests" in shown(answers[1])] == [True, True]
    assert "INC-" not in json.dumps(bot.slack.calls)


async def test_the_operator_can_trust_a_shared_channel_and_guests(start):
    bot = await start(kairo_trusted_shared_channels="CEXT1, CEXT2", kairo_allow_guests=True)

    assert "db.pool.max" in shown(await bot.reply_to(alert(*POOL, "CEXT2")))
    assert "db.pool.max" in shown(await bot.command("show INC-3", user="UGUEST"))


async def test_what_is_said_after_a_channel_turns_private_is_private(bot):
    post = await bot.reply_to(alert(*NOVEL))

    await bot.event(said(f"root cause: the {SECRET} ate it", thread_ts=post["thread_ts"], channel_type="group"))
    await bot.reply_to(said("@Kairo resolve", thread_ts=post["thread_ts"], channel_type="group"))

    assert SECRET in shown(await bot.command("review"))
    assert SECRET not in shown(await bot.command("review", "C2"))

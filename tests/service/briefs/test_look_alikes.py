"""What the channel sees when an alert only looks like an earlier one."""

import pytest

from tests.support import pager
from tests.support.driver import said, until
from tests.support.history import days_ago
from tests.support.pager import crashing, event, group_event, volume, webhook
from tests.support.slack import shown, walk

WIPE = "Delete the PVC with `kubectl delete pvc  data-orders-0`"


@pytest.fixture
async def bot(start):
    return await start(history=None)


async def teach(bot, firing, cause, worked, channel="C8", **more):
    post = await bot.reply_to(event(firing, channel=channel))
    await bot.submit(await bot.open_form(post, "kairo_correct"), root_cause=cause, worked=worked, **more)


async def states(bot):
    return [each["status"] for each in reversed(await bot.alerts())]


async def test_a_repeat_is_green_names_who_fixed_it_and_puts_the_fix_in_the_notification(bot):
    await teach(bot, crashing(), "A migration lock", "Run kubectl rollout undo deploy/ledger-api", resolved_by="@Ana")

    post = await bot.reply_to(event(crashing(suffix="5b6c8d9f4-m8n2z")))

    assert "Strong match" in shown(post) and "🟢 worked" in shown(post) and "fixed by @Ana" in shown(post)
    assert "Worked last time: Run kubectl rollout undo" in post["text"]
    assert [n["text"] for n in walk(post) if n.get("style") == {"code": True}] == [
        "kubectl rollout undo deploy/ledger-api"
    ]
    assert not [node for node in walk(post["blocks"]) if node.get("type") == "user"]


async def test_another_target_is_a_lead_that_opens_with_the_difference_and_warns(bot):
    await teach(bot, volume(), "Load test rows", WIPE)

    post = await bot.reply_to(event(volume("prod-eu1")))

    text = "".join(node["text"] for node in walk(post["blocks"]) if node.get("type") == "text")
    assert text.split("\n")[1] == "Last time: staging-eu1. Now: prod-eu1."
    assert "May destroy data" in text and "worked there" in text and "🟢" not in text
    assert "kubectl delete pvc  data-orders-0" in text
    assert "Now: prod-eu1" in post["text"] and "Delete" not in post["text"]


async def test_a_fix_can_be_limited_to_a_target(bot):
    await teach(bot, volume(), "Load test rows", WIPE, fix_only_on=["staging-eu1"])
    elsewhere = await bot.reply_to(event(volume("prod-eu1")))
    await bot.click(elsewhere, "kairo_accept")

    again = await bot.reply_to(event(volume("prod-eu1"), channel="C2"))

    for post in (elsewhere, again):
        assert "only for staging-eu1" in shown(post) and "kubectl" not in shown(post)
    assert "kubectl" in shown(await bot.reply_to(event(volume(claim="data-orders-1"), channel="C3")))


async def test_a_second_cause_is_shown_beside_the_first(bot):
    await teach(bot, crashing(), "A migration lock was held", "Release the lock")
    await teach(bot, crashing(), "The heap ran out", "Raise the limit", channel="C9")

    text = shown(await bot.reply_to(event(crashing())))

    assert "Possible match" in text and "2 causes so far" in text and "🟢" not in text
    assert text.index("The heap ran out") < text.index("A migration lock") < text.index("Release the lock")


@pytest.mark.parametrize("layout", ["labelled", "title", "grafana"])
async def test_prod_gets_its_own_reply_and_outlives_stagings_recovery(bot, layout):
    await bot.reply_to(event(volume(), layout))
    await bot.reply_to(event(volume("prod-eu1"), layout))
    await bot.event(event(volume(), layout, state="RESOLVED"))

    assert await states(bot) == ["resolved", "firing"]
    assert [each["recurrence"]["count"] for each in await bot.alerts()] == [1, 1]


async def test_muting_staging_does_not_mute_prod(bot):
    await bot.under(await bot.reply_to(event(volume())), "@Kairo mute 2h")
    await bot.event(event(volume(), state="RESOLVED"))
    bot.advance(minutes=30)
    staging = await bot.event(event(volume()))

    await bot.reply_to(event(volume("prod-eu1")))
    await bot.idle()
    assert not bot.slack.posts(thread_ts=staging["ts"])


async def test_a_storm_in_staging_does_not_swallow_prod(bot):
    await teach(bot, volume("dev-eu1"), "Load test rows", WIPE)
    for claim in ("logs-0", "queue-0", "cache-0", "index-0"):
        await bot.event(event(volume(claim=claim)))

    await bot.reply_to(event(volume("prod-eu1")))
    assert [bool(each["folded_into"]) for each in reversed(await bot.alerts())] == [False, False, True, True, False]


async def test_a_webhooks_group_is_one_alert_for_each_rule(bot):
    loop, ready = crashing(), crashing(alertname="PodNotReady")
    for members, expected in (
        ([(loop, "firing"), (ready, "firing")], ["firing", "firing"]),
        ([(loop, "resolved"), (ready, "firing")], ["resolved", "firing"]),
        ([(ready, "resolved")], ["resolved", "resolved"]),
    ):
        await bot.api("/api/alert/alertmanager?channel=C1", webhook(*members))
        assert await states(bot) == expected


async def test_a_group_that_gains_a_workload_says_which_has_which_precedent(bot):
    await teach(bot, crashing(), "A migration lock", "Release the lock")
    await teach(bot, crashing("refunds"), "The heap ran out", "Raise the limit", channel="C9")
    post = await bot.reply_to(group_event(crashing()))

    await bot.event(group_event(crashing(), crashing("refunds")))

    await until(lambda: "This group holds different alerts" in shown(post))
    (listed,) = await bot.alerts()
    assert listed["brief"]["verdict"] == "possible_match"
    assert [(each["name"], each["root_cause"]) for each in listed["brief"]["members"]] == [
        ("ledger-api", "A migration lock"),
        ("refunds", "The heap ran out"),
    ]


async def test_a_groups_recovery_ends_each_of_its_rules(bot):
    loop, ready = crashing(), crashing(alertname="PodNotReady")
    await bot.reply_to(group_event(loop))
    await bot.reply_to(group_event(loop, ready))
    await bot.event(group_event(loop, ready, state="RESOLVED"))

    assert await states(bot) == ["resolved", "resolved"]


@pytest.mark.parametrize("layout", pager.LAYOUTS)
async def test_the_workloads_deploy_is_shown_though_an_exporter_sent_the_alert(bot, layout):
    await bot.api("/api/changes", {"service": "ledger-api", "summary": "Release 412", "at": days_ago(0.01)})

    assert "Release 412" in shown(await bot.reply_to(event(crashing(), layout)))


async def test_a_forwarded_or_pasted_copy_is_no_second_firing(bot):
    await teach(bot, crashing(), "A migration lock", "Release the lock", channel="C1")
    await bot.event(event(crashing(), state="RESOLVED"))
    bot.advance(hours=5)

    await bot.event(said("", attachments=[{"is_share": True, "text": pager.text(crashing())}]))
    pasted = await bot.reply_to(said(pager.text(crashing()), "C2"))

    assert await states(bot) == ["resolved"]
    assert "2nd time" not in shown(pasted)


async def test_the_yaml_file_says_how_labels_count(start):
    bot = await start({"labels": {"plumbing": ["Robot"], "workload": ["journey"]}}, history=None)
    await teach(bot, volume(robot="ada", journey="login"), "Load test rows", WIPE)

    assert "Strong match" in shown(await bot.reply_to(event(volume(robot="bob", journey="login"))))
    assert (await bot.alerts())[0]["service"] == "login"


async def test_a_runbook_named_for_the_rule_wins_and_a_siblings_is_never_given(start, tmp_path):
    books = tmp_path / "runbooks"
    books.mkdir()
    (books / "VolumeFillingUp.md").write_text("# Volumes\nAsk the storage team.")
    (books / "VolumeInodesFillingUp.md").write_text("# Inodes\n" + pager.text(volume()))
    (books / "kubernetes.md").write_text("# Kubernetes\n## PodCrashLooping\nRead the logs.")
    for folder in ("redis", "postgres"):
        (books / folder).mkdir()
        (books / folder / "HighMemory.md").write_text("# High memory")
    bot = await start({"runbooks": {"path": str(books)}}, history=None)
    await bot.kairo.live.refresh()

    async def runbooks(firing):
        return [
            each["text"].partition("(")[2].partition(",")[0]
            for each in (await bot.recall(pager.text(firing)))["present"]
        ]

    assert (
        await runbooks(volume())
        == await runbooks(volume(alertname="VolumeFillingUpCritical"))
        == ["VolumeFillingUp.md"]
    )
    assert await runbooks(crashing("redis", alertname="HighMemory")) == ["redis/HighMemory.md"]
    assert await runbooks(crashing(alertname="HighMemory")) == []
    assert await runbooks(crashing()) == ["kubernetes.md"]
    assert await runbooks(volume(alertname="VolumeSnapshotsFillingUp")) == []


async def test_a_group_too_large_to_read_is_not_a_strong_match(bot):
    await teach(bot, crashing(), "A migration lock", "Release the lock")
    members = [(crashing(), "firing")] * 150 + [(crashing("refunds"), "firing")]

    brief = (await bot.api("/api/alert/alertmanager", webhook(*members)))["brief"]

    assert (brief["verdict"], brief["more_members"] > 0) == ("possible_match", True)

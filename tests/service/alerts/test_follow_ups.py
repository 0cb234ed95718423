"""Questions under an alert are answered from memory."""

import pytest

from kairo_bot.service.briefs import triage
from tests.support.driver import alert, until
from tests.support.history import NOVEL, PAYMENTS, POOL
from tests.support.slack import shown


async def test_slack_and_the_api_give_the_same_answers(bot):
    post = await bot.reply_to(alert(*PAYMENTS))
    (found,) = await bot.alerts()

    for question, expected in {
        "what else worked?": "Fail over to Cashfree",
        "when did this last happen?": "2 episodes of it",
        "how long did it take?": "45 min, the median of 2",
        "why this match?": "Shared terms",
        "what is the meaning of life?": "That does not change my answer",
    }.items():
        assert expected in shown(await bot.under(post, f"@Kairo {question}"))
        assert expected in (await bot.api("/api/chat", {"triage_id": found["id"], "question": question}))["answer"]


async def test_with_no_precedent_it_says_that_it_does_not_know(bot):
    post = await bot.reply_to(alert(*NOVEL))

    assert "no precedent" in shown(await bot.under(post, "@Kairo how long did it take last time?"))


async def test_an_attempt_is_kept_and_the_next_fix_offered(bot):
    found = await bot.api("/api/alert", {"title": POOL[0], "text": POOL[1]})

    answer = await bot.api("/api/chat", {"triage_id": found["id"], "question": "that didn't work"})

    assert "Noted: Roll back the pool setting" in answer["answer"]
    assert [fix["text"] for fix in answer["brief"]["resolution"]] == ["Add a read replica"]


async def test_detail_refines_the_brief_of_its_own_thread_only(bot):
    post, other = (await bot.reply_to(alert("Customers complain")), await bot.reply_to(alert("Something smells")))

    await bot.under(post, " ".join(PAYMENTS))
    await bot.under(other, "having a look at it now")

    await until(lambda: "route was saturated" in shown(post))
    await bot.idle()
    assert "No match" in shown(other)
    assert len(bot.slack.posts()) == 2


@pytest.mark.parametrize(("minutes", "remembered"), [(29, True), (31, False)])
async def test_working_memory_expires_half_an_hour_after_the_last_activity(bot, minutes, remembered, monkeypatch):
    asked, recall = [], triage.recall
    monkeypatch.setattr(
        triage, "recall", lambda kairo, query, here: asked.append(query.text) or recall(kairo, query, here)
    )
    post = await bot.reply_to(alert("Customers complain"))
    await bot.under(post, "the first clue is a walrus")
    await bot.idle()

    bot.advance(minutes=minutes)
    await bot.under(post, "the second clue is a teapot")
    await bot.idle()

    assert "teapot" in asked[-1]
    assert ("walrus" in asked[-1]) == remembered

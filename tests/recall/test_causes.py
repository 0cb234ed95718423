import pytest

from kairo_bot.recall.causes import cause_key, same_cause
from kairo_bot.recall.codes import error_codes

STALE = "Search index stale\nsearch results missing new products"
LAG = "Kafka consumer lag on billing\nbilling consumer lag growing"
CAPTURE = "Payment capture failing\ncheckout-api {} calling Razorpay to capture card payments"
LOAD = "Nightly load failed\n{} on merge into dim_plant_region"
RUN = [("Run the indexer", "worked")]
RESTART = [("Restart the consumer", "worked")]


def fixes(brief):
    return [(advice.text, advice.worked) for advice in brief.resolution]


@pytest.mark.parametrize("cause", ["Indexer cron off", None])
def test_bare_unlinked_copies_do_not_hide_the_cause_and_fix(memory, cause):
    memory.add("F", STALE, days=90, root_cause=cause, actions=RUN)
    for n in range(8):
        memory.add(f"COPY{n}", STALE, days=n + 1)
    brief = memory.ask(STALE)
    assert (brief.verdict, brief.root_cause, fixes(brief)) == ("strong_match", cause, [("Run the indexer", 1)])
    assert "F" in [citation.incident_id for citation in brief.citations]


def test_a_bare_episode_borrows_nothing_from_another_failure(memory):
    memory.add("OTHER", "Search index stale\nshard allocation refused", root_cause="Watermark", actions=RUN)
    memory.add("BARE", STALE, days=1)
    brief = memory.ask(STALE)
    assert (brief.precedent.incident_id, brief.root_cause, brief.resolution) == ("BARE", None, ())


def test_a_bare_copy_of_two_competing_episodes_takes_one_fix_and_shows_the_other_cause(memory):
    memory.add("A", STALE, days=90, root_cause="Cron off", actions=RUN)
    memory.add("B", STALE, days=60, root_cause="Poison message", actions=RESTART)
    memory.add("BARE", STALE, days=1)
    brief = memory.ask(STALE)
    assert (brief.verdict, fixes(brief)) == ("possible_match", [("Restart the consumer", 1)])
    assert [match.incident_id for match in brief.matches if match.rival] == ["A"]


def test_unlinked_copies_with_one_cause_in_other_words_pool_their_record(memory):
    for n, cause in enumerate(["WAL archive stuck", "The WAL archive was stuck.", "WAL archiving got stuck"]):
        memory.add(f"D{n}", STALE, root_cause=cause, actions=RUN)
    brief = memory.ask(STALE)
    assert (brief.verdict, fixes(brief)) == ("strong_match", [("Run the indexer", 3)])
    assert not any(match.rival for match in brief.matches)


@pytest.mark.parametrize(
    "causes", [("Primary disk full", "Replica disk full"), ("Cache was cleared", "Cache was not cleared")]
)
def test_causes_that_differ_in_a_telling_word_are_not_the_same(causes):
    assert not same_cause(*map(cause_key, causes))


@pytest.mark.parametrize(
    ("text", "known", "same", "other"), [(CAPTURE, "504", "504", "401"), (LOAD, "ORA-12839", "ORA-12839", "ORA-01555")]
)
def test_another_error_code_is_only_a_possible_match_until_accepted(empty, text, known, same, other):
    empty.add("A", text.format(known))
    assert empty.ask(text.format(same)).verdict == "strong_match"
    assert empty.ask(text.format(other)).verdict == "possible_match"
    empty.teach("accept", "A", text.format(other))
    assert empty.ask(text.format(other)).verdict == "strong_match"


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("502s, then HTTP 504 and status=403", ["http:401", "http:5xx"]),
        ("ORA-01555, Twilio error 30008, exited with code 137", ["error:30008", "exit:137", "ora:1555"]),
        ("INC-503 on web-404 at app.py:500, line 401, 502 ms, lag > 500, ERROR 2026-01-01, error 3", []),
    ],
)
def test_error_codes_are_told_from_other_numbers(text, codes):
    assert error_codes(text) == codes


def test_linked_episodes_with_different_causes_are_shown_side_by_side(empty):
    tried = [("Add consumers", "harmful"), *RESTART]
    empty.add("B1", LAG, days=60, root_cause="Poison message", actions=tried)
    empty.add("BARE", LAG, days=50, recurrence_of="B1", actions=RESTART)
    empty.add("B2", LAG, recurrence_of="B1", root_cause="Broker disk failed", actions=[("Call", "worked")])
    brief = empty.ask(LAG)
    assert (brief.root_cause, fixes(brief)) == ("Broker disk failed", [("Call", 1)])
    assert [match.root_cause for match in brief.matches if match.rival] == ["Poison message"]
    assert [advice.text for advice in brief.avoid] == ["Add consumers"]


@pytest.mark.parametrize(
    ("cause", "actions"),
    [("A message would not parse", [("Skip it", "worked")]), ("Bad event", RESTART), ("Bad event", [])],
)
def test_a_linked_cause_in_other_words_keeps_the_fix(empty, cause, actions):
    empty.add("B1", LAG, days=60, root_cause="Poison message", actions=RESTART)
    empty.add("B2", LAG, recurrence_of="B1", root_cause=cause, actions=actions)
    brief = empty.ask(LAG)
    assert "Restart the consumer" in dict(fixes(brief))
    assert not any(match.rival for match in brief.matches)

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kairo_bot.core.episode import Episode
from kairo_bot.recall.analyser import SAME_REPORT, Analyser
from kairo_bot.recall.compose import compose
from kairo_bot.recall.index import Index
from kairo_bot.recall.thesaurus import Thesaurus

POOL = "HighLatency orders-api\np99 latency 9.4s, timed out waiting for a connection from the postgres pool"
DISK = "DiskAlmostFull kafka-broker\nlog segments fill the data volume"


def test_an_empty_memory_has_no_match(empty):
    brief = empty.ask(POOL)
    assert (brief.verdict, brief.matches) == ("no_match", ())


def test_a_repeat_gets_its_diagnosis_and_says_why(memory):
    brief = memory.ask(POOL)
    assert (brief.verdict, brief.boundary, brief.root_cause_from) == ("strong_match", "internal", "POOL")
    assert [advice.text for advice in brief.resolution] == ["Roll back the pool setting"]
    assert [advice.text for advice in brief.avoid] == ["Restart the pods"]
    assert [citation.incident_id for citation in brief.citations] == ["POOL"]
    assert {"orders-api", "postgres"} <= set(brief.matches[0].shared_terms)
    assert brief.matches[0].signals["coverage"] > 0.9


@pytest.mark.parametrize(
    ("text", "expected"),
    [("orders are slow, postgres connections exhausted", "POOL"), ("seeing ORA-12839 again", "ETL")],
)
def test_a_short_typed_report_matches(memory, text, expected):
    assert memory.ask(text).precedent.incident_id == expected


@pytest.mark.parametrize("text", [DISK, "iOS app crashes at launch", "Switch traffic to the new site", "?!"])
def test_a_new_failure_gets_no_diagnosis(memory, text):
    brief = memory.ask(text)
    assert (brief.verdict, brief.boundary, brief.root_cause, brief.resolution) == ("no_match", "unknown", None, ())


def test_the_telling_line_is_found_at_the_end_of_a_long_log(memory):
    noise = "\n".join(f"12:00:{n % 60:02} INFO copied batch {n} of table t{n}" for n in range(3000))
    log = f"Job output\n{noise}\nERROR ORA-12839 on merge into dim_plant_region"
    assert memory.ask(log).precedent.incident_id == "ETL"


def test_a_postmortem_is_found_by_a_passage_far_from_its_start(memory):
    filler = "\n".join(f"Step {n}: the team met and went through the timeline once more." for n in range(200))
    detail = "The kubelet reported PLEG is not healthy, and nodes flapped to NotReady."
    memory.add("DOC", "Review of the March outage", full_text=f"{filler}\n{detail}")
    assert memory.ask("nodes NotReady: PLEG is not healthy").precedent.incident_id == "DOC"
    assert memory.ask(DISK).verdict == "no_match"


def test_chinese_and_japanese_match_and_unrelated_ones_do_not(memory):
    memory.add("ZH", "支付网关连接池耗尽\n订单服务无法获取连接")
    memory.add("JA", "検索インデックスの更新が停止しました")
    assert memory.ask("订单服务报警: 支付网关连接池耗尽").precedent.incident_id == "ZH"
    assert memory.ask("検索インデックスが停止").precedent.incident_id == "JA"
    assert memory.ask("短信验证码发送失败").verdict == "no_match"


def test_a_teams_thesaurus_joins_languages(empty):
    plain = type(empty)(Analyser(None, Thesaurus()))
    taught = type(empty)(Analyser(None, Thesaurus([["checkout", "Kasse"], ["stuck", "hängt"]])))
    for each in (plain, taught):
        each.add("A", "checkout stuck")
    assert (plain.ids("Kasse hängt"), taught.ids("Kasse hängt")) == ([], ["A"])
    assert plain.analyser.id != taught.analyser.id


def test_many_repeats_neither_crowd_out_the_second_problem_nor_weaken_the_match(memory):
    for n in range(300):
        memory.add(f"R{n}", POOL, recurrence_of="POOL", days=1)
    memory.add("OTHER", "invoice-worker failing\npostgres pool exhausted")
    brief = memory.ask(f"{POOL}\nIt began at lunchtime")
    assert [(match.problem_id, match.episodes) for match in brief.matches[:2]] == [("POOL", 301), ("OTHER", 1)]
    assert (brief.verdict, brief.root_cause_from) == ("strong_match", "POOL")
    assert brief.resolution[0].incident_ids == ("POOL",)


def test_unlinked_copies_of_one_failure_still_match_strongly(empty):
    for n in range(40):
        empty.add(f"C{n}", DISK, days=40 - n, root_cause="Retention was too long")
    brief = empty.ask(DISK)
    assert (brief.verdict, brief.matches[0].incident_id) == ("strong_match", "C39")


def test_age_never_hides_an_exact_repeat_behind_a_recent_likeness(empty):
    for n in range(100):
        empty.add(f"F{n}", f"Job{n} stopped early\nworker{n} lost its lease", days=n + 2)
    empty.add("OLD", POOL, days=670)
    empty.add("NEW", "HighLatency orders-api\np99 latency 4s, disk full on the cache volume", days=1)
    brief = empty.ask(POOL)
    assert (brief.verdict, brief.matches[0].incident_id) == ("strong_match", "OLD")


def test_equal_symptoms_with_different_causes_are_shown_side_by_side(empty):
    empty.add(
        "A",
        f"{DISK}\nretention changed",
        root_cause="Retention",
        classification="internal",
        actions=[("Trim", "worked")],
    )
    empty.add(
        "B", f"{DISK}\nvolume degraded", root_cause="EBS", classification="vendor_side", actions=[("Wait", "worked")]
    )
    brief = empty.ask(DISK)
    assert (brief.verdict, brief.boundary) == ("possible_match", "unknown")
    assert [match.rival for match in brief.matches] == [False, True]
    assert {match.distinguished_by for match in brief.matches} == {("retention changed",), ("volume degraded",)}
    assert [advice.incident_ids for advice in brief.resolution] == [(brief.matches[0].incident_id,)]


@pytest.mark.parametrize("field", ["service", "vendor", "region"])
def test_the_same_name_breaks_a_tie_and_another_hides_nothing(empty, field):
    empty.add("A", DISK, **{field: "Alpha"})
    empty.add("B", DISK, **{field: "Beta"})
    assert empty.ids(DISK, **{field: "beta"}) == ["B", "A"]
    assert empty.ask(DISK, **{field: "gamma"}).verdict == "strong_match"


def test_confirmed_outranks_imported(empty):
    empty.add("A", DISK, review="imported", days=1)
    empty.add("B", DISK)
    assert empty.ids(DISK) == ["B", "A"]


def test_a_superseded_episode_gives_its_successors_advice(memory):
    memory.add("NEXT", "Volumes grow by themselves now", root_cause="Autoscaler off", actions=[("Enable it", "worked")])
    memory.add("OLD", DISK, superseded_by="NEXT", root_cause="Small disk", actions=[("Delete logs", "worked")])
    brief = memory.ask(DISK)
    assert (brief.matches[0].superseded_by, brief.root_cause) == ("NEXT", "Autoscaler off")
    assert [advice.text for advice in brief.resolution] == ["Enable it"]


def test_a_fix_for_good_shows_on_any_episode_of_the_problem(memory):
    memory.add("LAST", "Pool sized automatically", recurrence_of="POOL", fixed_at=memory.now)
    assert memory.ask(POOL).matches[0].fixed_at == memory.now


def test_the_boundary_is_unknown_when_a_problems_episodes_disagree(memory):
    memory.add("AGAIN", POOL, recurrence_of="POOL", classification="vendor_side")
    brief = memory.ask(POOL)
    assert (brief.boundary, brief.vote.counts) == ("unknown", {"internal": 1, "vendor_side": 1})


def test_links_make_one_problem_through_chains_cycles_and_missing_parents(empty):
    empty.add("C", "third", recurrence_of="B", days=1)
    empty.add("D", "fourth", recurrence_of="B", days=0)
    assert empty.index.problem_of("C") == ["C", "D"]
    empty.add("A", "first", recurrence_of="C", days=3)
    empty.add("B", "second", recurrence_of="A", days=2)
    assert empty.index.problem_of("D") == ["A", "B", "C", "D"]
    empty.add("D", "on its own after all")
    empty.remove("A")
    assert [empty.index.problem_of(name) for name in "ABD"] == [[], ["B", "C"], ["D"]]


def test_a_private_episode_leaves_no_trace_in_other_channels(memory):
    memory.add("SECRET", f"{POOL}\nzebra", private_to="C1", recurrence_of="POOL", classification="vendor_side")
    memory.add("ETL", "Nightly load failed", superseded_by="SECRET")
    for channel in (None, "C2"):
        brief = memory.ask(f"{POOL}\nzebra", channel=channel, also=["SECRET", "ETL"])
        assert "SECRET" not in brief.model_dump_json()
        assert "zebra" not in brief.model_dump_json()
        assert (brief.matches[0].episodes, brief.vote.counts) == (1, {"internal": 1})
        assert memory.search("zebra", channel=channel) == memory.index.problem_of("SECRET", channel) == []
    assert memory.ask(POOL, channel="C1").matches[0].episodes == 2
    assert memory.search("zebra", channel="C1") == ["SECRET"]


def test_recall_as_of_a_time_sees_only_earlier_episodes(memory):
    for n in range(250):
        memory.add(f"LATER{n}", POOL, days=1, recurrence_of="POOL" if n % 2 else None)
    best = memory.ask(POOL, at=memory.now - timedelta(days=2)).matches[0]
    assert (best.incident_id, best.episodes) == ("POOL", 1)


def test_episodes_found_elsewhere_are_scored_and_unknown_ones_ignored(memory):
    brief = memory.ask("???", also=["ETL", "nobody"])
    assert (brief.verdict, [match.incident_id for match in brief.matches]) == ("no_match", ["ETL"])


def test_a_replaced_or_removed_episode_is_no_longer_found(memory):
    memory.add("POOL", DISK)
    assert (memory.ask(POOL).verdict, memory.ids(DISK)[0]) == ("no_match", "POOL")
    memory.remove("POOL")
    assert "POOL" not in memory.ids(DISK)


def test_a_brief_whose_best_episode_was_just_forgotten_gives_no_diagnosis(memory):
    ranking = memory.rank(POOL)
    del memory.episodes["POOL"]
    assert compose(ranking, memory.episodes).verdict == "no_match"


def test_search_finds_names_and_fixes_and_nothing_hopeless(memory):
    assert (memory.search("twilio"), memory.search("plivo"), memory.search("giraffe")) == (["SMS"], ["SMS"], [])


def test_an_index_built_at_once_answers_like_one_built_by_changes(memory):
    memory.add("GONE", POOL)
    memory.remove("GONE")
    before = memory.ask("postgres is slow")
    memory.index = Index(memory.analyser)
    memory.index.update((name, memory.analyser.pack(memory.episodes[name])) for name in ("ETL", "POOL", "SMS"))
    assert memory.ask("postgres is slow") == before


def test_recall_stays_right_while_the_index_changes(memory):
    digests = [memory.analyser.pack(Episode(incident_id=f"N{n}", title=f"job{n} hung")) for n in range(50)]

    def churn():
        for n in range(1500):
            memory.index.update([(f"N{n % 50}", digests[n % 50] if n % 7 else None)])

    with ThreadPoolExecutor(3) as pool:
        changing = pool.submit(churn)
        firsts = set(pool.map(lambda _: memory.rank(POOL).problems[0].incident_id, range(60)))
        changing.result()
    assert firsts == {"POOL"}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(min_size=1), st.text(min_size=1))
def test_any_text_can_be_remembered_and_asked(memory, remembered, asked):
    memory.add("ANY", f"? {remembered}", full_text=remembered)
    scores = [match.score for match in memory.ask(f"? {asked}", also=["ANY"]).matches]
    assert scores == sorted(scores, reverse=True)
    assert 0 <= scores[-1] <= scores[0] <= 1


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("checkout is down", "checkout seems to be broken, can't pay", True),
        ("orders api is really slow", "seeing high latency on orders-api", True),
        ("checkout is down", "search is down", False),
        ("orders api is slow", "billing api is slow", False),
        ("?", "!", False),
    ],
)
def test_reworded_reports_are_the_same_and_other_services_are_not(analyser, first, second, same):
    assert (analyser.similarity(first, second) >= SAME_REPORT) == same

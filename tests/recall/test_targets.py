"""A precedent is strong only for its own rule and target."""

import pytest

from tests.support.pager import LAYOUTS, crashing, text, volume

WIPE = [("Delete the PVC and let the seed job recreate it", "worked")]


def told(brief):
    return brief.verdict.removesuffix("_match"), [(each.then, each.now) for each in brief.differences]


@pytest.fixture
def taught(empty):
    empty.add("VOLUME", text(volume()), root_cause="Load test rows", actions=WIPE)
    empty.add("LEDGER", text(crashing()), root_cause="A migration lock", actions=[("Release the lock", "worked")])
    return empty


@pytest.mark.parametrize("then", LAYOUTS)
@pytest.mark.parametrize("now", LAYOUTS)
def test_in_any_two_layouts(empty, then, now):
    empty.add("VOLUME", text(volume(), then), root_cause="Load test rows")
    empty.add("LEDGER", text(crashing(), then), root_cause="A migration lock")

    def ask(firing):
        return told(empty.ask(text(firing, now)))

    assert ask(crashing(suffix="5b6c8d9f4-m8n2z", instance="10.1.0.9:8080")) == ("strong", [])
    assert ask(volume(claim="data-orders-2")) == ("strong", [])
    assert ask(volume("prod-eu1")) == ("possible", [("staging-eu1", "prod-eu1")])
    assert ask(crashing("refunds"))[0] == "possible"
    assert ask(crashing(alertname="PodNotReady")) == ("possible", [("PodCrashLooping", "PodNotReady")])
    assert ask(crashing("refunds", alertname="PodNotReady")) == ("no", [])


def test_a_repeat_is_not_embedded_but_new_evidence_is(taught, monkeypatch):
    embedded = []
    vector = taught.analyser._vector
    monkeypatch.setattr(taught.analyser, "_vector", lambda lines: embedded.append(lines) or vector(lines))

    assert told(taught.ask(text(crashing(suffix="5b6c8d9f4-m8n2z")))) == ("strong", [])
    assert not embedded
    taught.ask(text(crashing()) + "\nThe log says the keystore is missing")
    assert embedded


def test_the_right_target_is_found_among_hundreds_of_one_rule(empty):
    for n in range(200):
        app = "".join(chr(97 + int(digit)) for digit in f"{n:03}") + "-api"
        empty.add(app, text(crashing(app), "title"), root_cause=app, days=n + 1)

    brief = empty.ask(text(crashing("bjj-api"), "title"))
    assert (brief.verdict, brief.root_cause) == ("strong_match", "bjj-api")


def test_another_channels_private_precedent_neither_shows_nor_hides_the_shared_one(taught):
    taught.add("SECRET", text(volume("prod-eu1")), root_cause="Hidden", private_to="G1")

    assert taught.ids(text(volume("prod-eu1")))[0] == "VOLUME"
    assert "SECRET" not in taught.ids(text(volume("prod-eu1")))
    assert taught.ask(text(volume("prod-eu1")), channel="G1").root_cause == "Hidden"


def test_an_accept_makes_that_target_strong_and_its_fix_stays_marked(taught):
    taught.teach("accept", "VOLUME", text(volume("prod-eu1")))

    brief = taught.ask(text(volume("prod-eu1")))
    assert (told(brief), brief.resolution[0].elsewhere) == (("strong", [("staging-eu1", "prod-eu1")]), True)
    assert told(taught.ask(text(volume("prod-us1"))))[0] == "possible"
    assert not taught.ask(text(volume())).resolution[0].elsewhere


@pytest.mark.parametrize("layout", ["labelled", "title"])
def test_a_label_stops_mattering_after_several_accepts_but_an_environment_never_does(empty, layout):
    def on(cluster):
        return text((volume(cluster)[0], "The volume is nearly full."), layout)

    empty.add("VOLUME", on("staging-eu1"), root_cause="Load test rows")
    empty.teach("accept", "VOLUME", on("staging-eu2"))
    assert told(empty.ask(on("staging-us2")))[0] == "possible"
    for cluster in ("staging-us1", "prod-eu1", "prod-eu2"):
        empty.teach("accept", "VOLUME", on(cluster))

    assert told(empty.ask(on("staging-us2")))[0] == "strong"
    assert told(empty.ask(on("dev-eu1")))[0] == "possible"


def test_a_reject_across_members_makes_the_member_matter(taught):
    taught.teach("reject", "VOLUME", text(volume(claim="data-orders-1")))

    verdicts = [told(taught.ask(text(volume(claim=f"data-orders-{n}"))))[0] for n in range(3)]
    assert verdicts == ["strong", "no", "possible"]


def test_a_reject_holds_for_the_next_pod_and_for_no_other_target(taught):
    taught.teach("reject", "LEDGER", text(crashing("refunds")))
    assert told(taught.ask(text(crashing("refunds", "5b6c8d9f4-m8n2z"))))[0] == "no"
    assert told(taught.ask(text(crashing())))[0] == "strong"

    taught.teach("reject", "LEDGER", text(crashing(suffix="6f7g8h9jk-qq2wz")))
    assert told(taught.ask(text(crashing(suffix="5b6c8d9f4-m8n2z"))))[0] == "no"


def test_several_causes_stand_side_by_side_until_the_evidence_picks_one(empty):
    alert = text(crashing())
    for name, days in (("LOCK-1", 50), ("LOCK-2", 40)):
        empty.add(name, f"{alert}\nwaiting for the changelog lock", root_cause="A stuck migration", days=days)
    empty.add("OOM", f"{alert}\njava heap space exhausted", root_cause="A large batch", days=5)

    brief = empty.ask(alert)
    assert brief.verdict == "possible_match"
    assert [(each.root_cause, each.times, each.distinguished_by) for each in brief.matches[:2]] == [
        ("A stuck migration", 2, ("waiting for the changelog lock",)),
        ("A large batch", 1, ("java heap space exhausted",)),
    ]
    picked = empty.ask(f"{alert}\nOut of java heap space")
    assert (picked.verdict, picked.root_cause) == ("strong_match", "A large batch")


def test_a_linked_episodes_fix_for_another_target_gives_way_to_this_targets_own(taught):
    taught.add("PROD", text(volume("prod-eu1")), recurrence_of="VOLUME", actions=[("Grow the volume", "worked")])

    assert [fix.text for fix in taught.ask(text(volume("prod-eu1"))).resolution] == ["Grow the volume"]


@pytest.mark.parametrize(("then", "now"), [("staging", "production"), ("dev", "production"), ("replica", "primary")])
def test_a_write_up_is_never_strong_across_a_stated_environment_or_role(memory, then, now):
    says = "Orders database {} ran out of disk\nThe WAL archive stalled and the data directory filled up overnight"
    memory.add("DB", says.format(then), root_cause="The archive command failed")

    assert told(memory.ask(says.format(then))) == ("strong", [])
    assert told(memory.ask("Looks like the " + says.format(now))) == (
        "possible",
        [(then.replace("dev", "development"), now)],
    )


def test_a_write_up_of_a_sibling_rule_is_only_a_lead(memory):
    memory.add("DROP", "Some spans were dropped by the collector\nIt may have reached a limit")
    says = "[FIRING:1] Collector{0}Spans (prod)\nSome spans were {1}\nIt may have reached a limit"

    assert memory.ask(says.format("Dropped", "dropped by the collector")).verdict == "strong_match"
    assert memory.ask(says.format("Refused", "refused at intake by the collector")).verdict == "possible_match"


def test_a_write_up_with_a_few_fields_is_still_matched_as_text(memory):
    says = "Twilio rejects every OTP with a 21610 unsubscribed recipient error"
    memory.add(
        "OTP", f"The night nobody could log in\nService: notify-api\nSeverity: SEV2\n{says}", root_cause="A bad list"
    )

    assert memory.ask(f"[FIRING:1] OtpRejected (prod notify-api)\n{says}").root_cause == "A bad list"


def test_a_person_who_opens_with_an_emoji_is_not_a_monitor(taught):
    assert (
        taught.ask(":rotating_light: ledger-api keeps restarting, looks like a migration lock").root_cause
        == "A migration lock"
    )


def test_many_newer_firings_hide_neither_a_fix_nor_another_cause(taught):
    for n in range(130):
        taught.add(f"BARE-{n}", text(crashing()), days=2)
    assert [fix.text for fix in taught.ask(text(crashing())).resolution] == ["Release the lock"]

    taught.add("OOM", text(crashing()), root_cause="The heap ran out", days=1)
    assert taught.ask(text(crashing())).verdict == "possible_match"


def test_causes_in_nearly_the_same_words_with_other_fixes_are_not_blended(empty):
    empty.add("LOG", text(volume()), root_cause="Log files filled the volume", actions=[("Delete old logs", "worked")])
    empty.add("WAL", text(volume()), root_cause="WAL files filled the volume", actions=[("Fix the archiver", "worked")])

    brief = empty.ask(text(volume()))
    assert (brief.verdict, len(brief.resolution)) == ("possible_match", 1)


def test_a_limit_is_to_that_very_value_among_the_labels(empty):
    empty.add("VOLUME", text(volume()), actions=WIPE, fix_only_on=["staging-eu1", "data-orders-0"])

    assert empty.ask(text(volume())).resolution
    assert not empty.ask(text(volume(claim="data-orders-1"))).resolution
    assert not empty.ask(text(volume("prod-eu1")) + "\nDo not use the procedure for staging-eu1 here").resolution


def test_private_episodes_do_not_change_what_a_shared_value_tells(taught):
    for rule in ("AaaBad", "BbbBad", "CccBad", "DddBad"):
        taught.add(rule, text(volume(alertname=rule)), private_to="G1")

    assert taught.ask(text(volume(alertname="VolumeReadOnly"))).root_cause == "Load test rows"


def test_an_alert_from_the_api_is_only_a_lead_in_another_region(memory):
    memory.add("QUEUE", "Queue is stuck\nno consumer has acked", service="mailer", region="eu-west-1")

    def ask(region):
        return told(
            memory.ask("Queue is stuck\nno consumer has acked", service="mailer", region=region, by_machine=True)
        )

    assert (ask("eu-west-1"), ask("us-east-1")) == (("strong", []), ("possible", [("eu-west-1", "us-east-1")]))

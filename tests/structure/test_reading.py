import pytest
from hypothesis import given
from hypothesis import strategies as st

from kairo_bot.structure.comparing import compare
from kairo_bot.structure.groups import distinct_members
from kairo_bot.structure.labels import service_of
from kairo_bot.structure.reading import quoted_alert, structure_of
from kairo_bot.structure.values import stem_of
from tests.support import pager


def differences(then, now, roles=()):
    found = compare(structure_of(then, roles), structure_of(now, roles))
    return [tuple(label and label.value for label in swap) for swap in found.differences]


@pytest.mark.parametrize("layout", pager.LAYOUTS)
def test_every_layout_gives_the_rule_and_the_workload_and_never_the_exporter(layout):
    found = structure_of(pager.text(pager.crashing(), layout))

    assert (found.rule, service_of(found.labels)) == ("PodCrashLooping", "ledger-api")
    assert {label.stem for label in found.target} == {"prod-eu1", "payments", "ledger-api"}


@pytest.mark.parametrize(
    ("text", "rule", "target"),
    [
        ("[P2] [Triggered on {host:mailer-3}] Queue lag is high", "Queue lag high", {"mailer"}),
        ("Problem: High CPU utilization\nHost: app-2\nEvent time: 13:10:00", "High CPU utilization", {"app"}),
        ("Description\nCheckDisk CRITICAL: / 96% used\nEntity: atlas\nCheck: disk", "disk", {"atlas"}),
        (":fire: CloudWatch Alarm | prod-db-cpu-high | eu-west-1", "db cpu high", {"production", "eu-west-1"}),
        ("#51: [Prometheus]: [FIRING:1] disk_full (prod web-1 critical)", "disk_full", {"production", "web"}),
        (
            "[FIRING:1] Two servers failed to start prod (kubeconfig)",
            "Two servers failed to start",
            {"production", "kubeconfig"},
        ),
        ("GitLab is slow again", "", set()),
        ("TypeError in checkout", "", set()),
    ],
)
def test_other_senders_and_people(text, rule, target):
    found = structure_of(text)
    assert (found.rule, {label.stem for label in found.target}) == (rule, target)


@pytest.mark.parametrize(
    "fleet",
    [
        ("web-01", "web-7"),
        ("mw1234.eqiad.example.net", "mw88.eqiad.example.net"),
        ("10.0.4.21:9100", "10.0.6.80:9100"),
        ("ip-10-0-7-33.eu-west-1.compute.internal", "ip-10-0-9-101.eu-west-1.compute.internal"),
        ("cart-7d9fkq2xbc-x2k4q", "cart-5b6c8d9f4-m8n2z"),
        ("gke-prod-pool-1-a1b2c3d4-zx9a", "gke-prod-pool-1-a1b2c3d4-uo1e"),
        ("aks-user-12345678-vmss00000a", "aks-user-12345678-vmss00001k"),
        ("req_AbCdEfGhIjKlMn", "req_ZyXwVu9TsRqPoN"),
        ("invoice-run-29196997", "invoice-run-29275509"),
        ("scheduled__2027-03-12T04:00:00+00:00", "scheduled__2027-03-13T04:00:00+00:00"),
    ],
)
def test_members_of_a_fleet_are_interchangeable(fleet):
    assert len(set(map(stem_of, fleet))) == 1


@pytest.mark.parametrize(
    "pair",
    [
        ("prod-eu1", "prod-eu2"),
        ("us-east-1", "us-east-2"),
        ("page-cache:9121", "session-store:9121"),
        ("5xx", "4xx"),
        ("503", "429"),
        ("ipv4", "ipv6"),
        ("tenant-41", "tenant-42"),
        ("et-0/0/3", "et-0/0/9"),
        ("123456789012", "210987654321"),
        ("kafka-exporter", "redis-exporter"),
        ("page-cache-redis-exporter", "session-store-redis-exporter"),
        ("staging-node-exporter", "prod-node-exporter"),
        ("redis.internal:6379", "redis.internal:6380"),
        ("orders-mysql", "orders-pgsql"),
        ("qa", "uat"),
        ("web-1.prod.example.com", "web-1.staging.example.com"),
    ],
)
def test_other_values_are_other_targets_even_without_label_names(pair):
    assert differences(*(f"[FIRING:1] SomethingBroke ({value} critical)" for value in pair)) == [pair]


@pytest.mark.parametrize(
    ("then", "now", "relation"),
    [
        ("NetworkInErrors", "NetworkOutErrors", "other"),
        ("TooManyIPv4Down", "TooManyIPv6Down", "other"),
        ("DiskFull", "DiskFullSoon", "other"),
        ("DiskFullWarning", "DiskFullCritical", "related"),
        ("DiskFull", "disk_full", "same"),
    ],
)
def test_a_rule_is_equal_or_not(then, now, relation):
    assert compare(*(structure_of(f"[FIRING:1] {rule} (prod)") for rule in (then, now))).rule == relation


def test_values_that_change_places_differ():
    assert differences("[FIRING:1] MeshErrors (cart mail)", "[FIRING:1] MeshErrors (mail cart)")


def test_a_name_in_a_sentence_is_part_of_the_target():
    texts = (
        f"[FIRING] RedisFull\nRedis {name} is at {level}% of its memory"
        for name, level in (("pages", 91), ("sessions", 97))
    )
    assert differences(*texts) == [("pages", "sessions")]


@pytest.mark.parametrize(
    ("then", "now", "expected"),
    [
        (
            "The certificate will expire soon, in 20 days",
            "The certificate has expired",
            [("will expire soon in", "has expired")],
        ),
        (
            "It logged java heap space",
            "It logged password refused for api",
            [("java heap space", "password refused for api")],
        ),
        ("Last backup was on Monday, 31 hours ago", "Last backup was on Thursday, 1 hour ago", []),
        ("Disk is warning at 81%", "Disk is critical at 97%", []),
    ],
)
def test_a_monitor_that_says_something_else_means_something_else(then, now, expected):
    assert differences(*(f"[FIRING:1] Check (shop warning)\n{says}" for says in (then, now))) == expected


def test_a_severity_matters_only_with_other_words():
    soon = "[FIRING:1] CertExpiry (shop warning)\nRenewal is due"
    assert differences(soon, soon.replace("warning", "critical")) == []
    assert differences(soon, "[FIRING:1] CertExpiry (shop critical)\nIt has expired") == [("warning", "critical")]


@pytest.mark.parametrize(
    "template",
    [
        "[FIRING:1] home-nfs pod has restarted {} prod (same day)",
        "{} [FIRING:1] EtcdNoLeader (etcd critical)",
        "[FIRING:1] ProbeFailed\nalertname: ProbeFailed\nwebsite: https://{}.example.com",
        "[Triggered] Queue depth high\nQueue: {} dead letter queue for EU\nenv: prod",
    ],
)
def test_the_target_is_found_wherever_it_stands(template):
    assert differences(template.format("pay-eu"), template.format("build-eu"))
    assert differences(template.format("victor"), template.format("temple")) or template.startswith("{")
    assert not differences(template.format("pay-eu"), template.format("pay-eu"))


def test_a_long_number_is_a_run_id_only_where_it_has_no_name():
    assert differences(*(pager.text(pager.volume(tenant=n)) for n in ("100234", "998811"))) == [("100234", "998811")]


def test_a_team_can_say_how_its_labels_count():
    then, now = (pager.text(pager.volume(robot=name)) for name in ("ada", "bob"))
    assert differences(then, now) == [("ada", "bob")]
    assert differences(then, now, (("robot", "plumbing"),)) == []
    assert differences(then, now, (("robot", "member"),)) == []
    assert service_of(structure_of(then, (("robot", "workload"),)).labels) == "ada"


def test_an_episode_may_quote_its_alert_under_a_title_of_its_own():
    quoted = pager.text(pager.volume(), "title")
    assert (
        structure_of(quoted_alert("The night the disk filled", ("Users saw errors", quoted))).rule == "VolumeFillingUp"
    )


def test_a_group_has_one_member_for_each_rule_and_target():
    firings = (pager.crashing(), pager.crashing(suffix="5b6c8d9f4-m8n2z"), pager.crashing("refunds"))
    text = "[FIRING:3] payments\n" + "".join(pager.listed(*each) for each in firings)
    resolved = "Resolved\n" + pager.listed(*pager.crashing("mailer"))

    assert list(distinct_members(text + resolved, ())) == ["ledger-api", "refunds"]


_PIECES = st.sampled_from(
    [*"()[]{}:=|-#@ \n", "[FIRING:2]", "alertname: ", "prod", "web-1", "DiskFull", " = ", "🔥", "9"]
)


@given(*[st.lists(_PIECES | st.text(max_size=4), max_size=30).map("".join)] * 2)
def test_any_text_can_be_read_and_is_the_same_as_itself(text, other):
    found = structure_of(text, by_machine=True)

    assert not compare(found, found).differences
    assert compare(found, structure_of(other)).rule == compare(structure_of(other), found).rule
    assert len(distinct_members(text, ())) <= text.count("\n")

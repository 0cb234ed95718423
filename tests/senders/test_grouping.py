import pytest
from hypothesis import given
from hypothesis import strategies as st

from kairo_bot.senders import find_alert, plain_notification
from tests.senders.posts import hook, read


def alert(title, **fields):
    return plain_notification(title, sender=fields.pop("sender", "api"), **fields)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Disk 91% full on db-1", "Disk 97.5 % full on db-1"),
        ("p99 latency 6.2s for 5m", "p99 latency 840ms for 1h30m"),
        ("120 failed logins (x3)", "1,840 failed logins (x12)"),
        ("Backup missed at 2027-01-02T13:05:00Z", "Backup missed at 2027-01-09 01:00:00 UTC"),
        ("Warning: 3/5 replicas ready", "Critical: 1/5 replicas ready"),
        ("[FIRING:1] Lag (" + "a-label " * 90 + ")", "[FIRING:2] Lag (shop)"),
        ("[FIRING:1] Backlog is 1200", "[FIRING:2] Backlog is 1900"),
    ],
)
def test_the_signature_survives_times_and_measurements(one, other):
    assert alert(one).signature == alert(other).signature


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("[FIRING:1] QueueLag mailer-3", "[FIRING:1] QueueLag mailer-7"),
        ("No reply from 10.0.0.1", "No reply from 10.0.0.2"),
        ("No reply from cache:6379", "No reply from cache:6380"),
        ("Zone us-east-1b unreachable", "Zone us-east-1d unreachable"),
        ("HTTP 500 from cart", "HTTP 404 from cart"),
        ("ORA-12839 in load", "ORA-00060 in load"),
        ("Postgres is down (db-1)", "Postgres is down (db-2)"),
        ("Service is down: cart", "Service is down: mail"),
        ("cart cannot reach mail", "mail cannot reach cart"),
        ("Alert 1", "Alert 2"),
        ("No orders from market 12", "No orders from marketing 12"),
    ],
)
def test_the_signature_keeps_places_and_errors_apart(one, other):
    assert alert(one).signature != alert(other).signature


@given(hosts=st.sets(st.from_regex(r"[a-z]{2,8}-?[0-9]{1,3}", fullmatch=True), min_size=2, max_size=2))
def test_a_resolution_ends_only_its_own_hosts_alert(hosts):
    live = [read(f"Triggered: Disk full on h{host}") for host in sorted(hosts)]
    ending = read(f"Recovered: Disk on h{max(hosts)}")
    assert (find_alert(ending, live), find_alert(ending, live[:1])) == (1, None)


def test_ids_outrank_the_signature_within_a_scheme():
    live = [alert("Disk full", identity="pager:1"), alert("Renamed", identity="pager:2")]
    assert find_alert(alert("Disk full", identity="pager:2"), live) == 1
    assert find_alert(alert("Disk full", identity="pager:3"), live) is None
    assert find_alert(alert("Disk full", identity="other:3"), live) == 0


def test_the_same_title_for_two_services_is_two_alerts():
    assert find_alert(alert("Slow", service="cart"), [alert("Slow", service="mail")]) is None


def test_a_short_resolution_ends_an_alert_only_when_one_fits():
    live = [alert("Disk full on db-1"), alert("Disk full on db-2")]
    assert find_alert(alert("Resolved: Disk full"), live[:1]) == 0
    assert find_alert(alert("Resolved: Disk full"), live) is None
    assert find_alert(alert("Resolved: Disk full", sender="other"), live[:1]) is None
    assert find_alert(alert("Disk full"), live[:1]) is None


@pytest.mark.parametrize(
    ("firing", "ending"),
    [
        ("API staging is down", "API is up"),
        ("[FIRING:1] HighLatency orders eu", "[RESOLVED] HighLatency orders us"),
        ("Memory usage high on web-1", "Resolved: CPU usage high on web-1"),
        ("Disk full on db-10", "Resolved: Disk full on db-1"),
        ("Disk full", "Resolved by Sam"),
    ],
)
def test_a_resolution_of_something_else_ends_nothing(firing, ending):
    assert find_alert(alert(ending, status="resolved"), [alert(firing)]) is None


@pytest.mark.parametrize(
    "values",
    [
        ("Level: warning", "Level: critical", "Level: ok"),
        ("Type: PROBLEM", "Type: PROBLEM", "Type: RECOVERY"),
        ("Health: red", "Health: yellow", "Health: green"),
        ("On call: Alice", "On call: Bob", "On call: Chen"),
        ("Response: Bad Gateway", "Response: Gateway Timeout", "Response: OK"),
        ("Top process: java", "Top process: gzip", "Top process: nginx"),
        ("dial tcp 10.0.3.7:5432: refused", "dial tcp 10.0.3.9:5432: refused", "It answers again"),
        ("Request req_AbCdEfGhIjKlMn failed", "Request req_ZyXwVuTsRqPoNm failed", ""),
        ("Promoting the build from staging failed", "", "The build is live in production"),
    ],
)
def test_a_field_that_varies_does_not_split_an_alert(values):
    states = ("Triggered", "Triggered", "Recovered")
    first, again, ending = (
        read(f"[{state}] Disk space on db-1\n{each}") for state, each in zip(states, values, strict=True)
    )
    assert find_alert(again, [first]) == find_alert(ending, [first]) == 0


@pytest.mark.parametrize(
    ("firing", "ending"),
    [
        ("[Triggered] Replicas unavailable deployment/api", "[Recovered] CPU throttling deployment/api"),
        ("[Triggered] High latency\nService: checkout", "[Recovered] High latency to Stripe\nService: checkout"),
        ("[Triggered] Slow orders\nCustomer: 100234", "[Recovered] Slow orders\nCustomer: 998811"),
        ("[FIRING:1] DiskFull (qa db-1 warning)", "[RESOLVED] DiskFull (uat db-1 warning)"),
        ("[FIRING:1] DiskFull (db-1 warning)", "[RESOLVED] DiskFull (staging db-1 warning)"),
    ],
)
def test_another_checks_recovery_ends_nothing(firing, ending):
    assert find_alert(read(ending), [read(firing)]) is None


@pytest.mark.parametrize(("label", "one", "other"), [("env", "demo", "live"), ("namespace", "shop-staging", "shop")])
def test_one_group_key_does_not_join_two_environments(label, one, other):
    def sent(value):
        member = {"status": "firing", "labels": {"alertname": "DiskFull", label: value}}
        return hook(
            "alertmanager",
            {"status": "firing", "groupKey": "k", "groupLabels": {"alertname": "DiskFull"}, "alerts": [member]},
        )

    assert find_alert(sent(one), [sent(other)]) is None

# ruff: noqa: E501
"""Invented failures, model-labelled, as Slack messages in several senders' layouts."""

from typing import NamedTuple

from tests.senders.posts import post


class Failure(NamedTuple):
    name: str
    service: str
    says: str
    says_again: str  # at a later firing
    sample: str = ""  # the first episode of its problem in seeds/samples.yaml


FAILURES = [
    Failure(*row.split(" | "))
    for row in """\
PaymentCaptureTimeouts | checkout-api | 18% of Razorpay captures end in 504 | Razorpay capture calls time out | SAMPLE-01
OtpDeliveryRateLow | notify-service | Twilio error 30008, delivery at 52% | Twilio delivered 61% of codes | SAMPLE-04
LoginErrorRateHigh | auth-gateway | Auth0 token endpoint answers 503 | 40% of logins get 503 from Auth0 | SAMPLE-06
UploadFailures | media-service | S3 PutObject InternalError | 500 from S3 on 22% of uploads | SAMPLE-07
HighLatency | orders-api | p99 is 5.1s, waiting on the postgres pool | postgres pool wait, p99 at 8s | SAMPLE-10
DiskSpaceCritical | ledger-db | Data volume is 95% full | 3% left on the data volume | SAMPLE-12
OOMKilled | invoice-worker | Container exited with code 137 | Exit code 137, 4 restarts | SAMPLE-16
SearchClusterRed | search-api | Elasticsearch has 7 unassigned shards | 19 shards are unassigned | SAMPLE-20
NtpClockSkew | time-sync | Clock is 4s ahead of its peers | Clock drifted 9s from its peers
GpuTemperatureHigh | ranker | GPU 2 is at 94C and throttling | GPU 0 reached 97C
BackupMissing | vault-snapshots | No snapshot was written for 26h | The last snapshot is 31h old
RabbitUnackedGrowing | label-printer | 9100 unacked messages on print_jobs | print_jobs holds 12400 unacked
FraudModelStale | risk-scorer | Feature table was refreshed 3 days ago | Feature table is 50h behind
VpnTunnelDown | office-link | IPsec phase 2 negotiation failed | IPsec peer does not answer
SitemapEmpty | seo-builder | sitemap.xml lists no pages | Generated sitemap.xml has 0 entries
EtcdLeaderChanges | control-plane | 6 leader elections in an hour | Leader changed 11 times
PushTokensRejected | mobile-push | APNs answers BadDeviceToken | BadDeviceToken for 30% of sends
TaxRatesOutdated | vat-engine | Rate file checksum does not match | Checksum mismatch in the rate file
TranscodeStalled | video-encoder | ffmpeg made no progress for 20m | ffmpeg is stuck at frame 1200
InodesExhausted | build-runner | /var/lib/docker has no free inodes | 99% of inodes used in /var/lib/docker
GeocoderQuotaSpent | address-lookup | Mapbox answers 429 | 429 Too Many Requests from Mapbox
LdapBindFailing | staff-portal | Invalid credentials for svc_portal | svc_portal cannot bind
ThreadDeadlock | pricing-rules | JVM reports 2 deadlocked threads | Deadlocked threads found in the JVM
CouponAbuseSpike | promotions | WELCOME10 redeemed 800 times | 1500 redemptions of WELCOME10
UpsOnBattery | rack-power | Mains lost, 18 minutes of runtime left | Running on battery since mains dropped
""".splitlines()
]


def alertmanager(name, service, says, host):
    return {"title": f"[FIRING:1] {name} {service} (shop prod-eu {host} critical)", "text": says}


def alertmanager_details(name, service, says, host):
    labels = {"alertname": name, "cluster": "prod-eu", "instance": host, "namespace": "shop"}
    labels |= {"prometheus": "monitoring/k8s", "service": service, "severity": "critical"}
    details = "\n".join(f" • *{label}:* `{value}`" for label, value in labels.items())
    return {
        "title": f"[FIRING:1] {name} {service} (prod-eu {host} shop monitoring/k8s critical)",
        "text": f"*Alert:* {name} - `critical`\n*Description:* {says}\n*Details:*\n{details}",
    }


def grafana(name, service, says, host):
    site = "https://grafana.example.com/alerting"
    return {
        "title": f"[FIRING:1] {name} Platform ({host} {service} warning)",
        "text": f"**Firing**\n\nValue: A=93.4, C=1\nLabels:\n - alertname = {name}\n"
        f" - grafana_folder = Platform\n - instance = {host}\n - service = {service}\n - severity = warning\n"
        f"Annotations:\n - summary = {says}\nSource: {site}/grafana/ce1x7kq2v9f0ga/view?orgId=1\n"
        f"Silence: {site}/silence/new?alertmanager=grafana&matcher=instance%3D{host}&orgId=1",
        "footer": "Grafana v12.1.0",
    }


def datadog(name, service, says, host):
    query = f"avg(last_5m):avg:{name.lower()}{{service:{service}}} by {{host}} > 300"
    return {
        "title": f"Triggered: [P2] {name} on host:{host}",
        "text": f"{says} @slack-alerts\n\n`{query}`\nMetric value: 912.0",
        "fields": {"Tags": f"env:prod, host:{host}, service:{service}", "Notified": "@slack-alerts"},
    }


def cloudwatch(name, service, says, host):
    return {
        "title": f":rotating_light: CloudWatch Alarm | {service}-{name} | eu-west-1 | Account: 123456789012",
        "text": f"{says}\nThreshold Crossed: 1 out of the last 1 datapoints [97.2 (02/01/27 13:05:00)] was "
        "greater than the threshold (85.0) (minimum 1 datapoint for OK -> ALARM transition).",
        "fields": {"InstanceId": host, "Alarm State": "ALARM"},
    }


def pagerduty(name, service, says, host):
    return {
        "title": f"#4821: {name} on {host}: {says}",
        "text": f"*Service:* {service}\n*Urgency:* High\n*Assigned:* Sam Example\n"
        ":red_circle: Triggered | Today at 13:10",
    }


def team_footer(name, service, says, host):
    return {
        "title": f":fire: [FIRING] {name} {service}",
        "text": f"{says}\nHost: {host}\n"
        "Please acknowledge within 15 minutes, or the secondary on-call is paged.\n"
        "Customer-facing? Open a war room and tell the duty manager before changing anything.\n"
        "Owned by Platform Reliability, Bengaluru office. Handbook: https://wiki.example.com/sre/handbook",
    }


def team_header(name, service, says, host):
    return {
        "title": ":rotating_light: Acme Production Alert",
        "text": f"*Alert:* {name} {service}\nKeep calm and write down every step you take in this thread.\n"
        f"Change freeze applies from Friday noon until Monday morning.\n*What:* {says}\n*Where:* {host}\n"
        "*Business unit:* Retail Europe\n*Severity:* critical",
    }


def unmarked(name, service, says, host):
    return {
        "title": f"{name} ({service})",
        "text": f"{says}\nMachine: {host}\nThis check belongs to the Night Owls squad.\n"
        "If the fix fails, write to the vendor desk and attach screenshots.\nCost centre 4471, tier gold",
    }


LAYOUTS = (
    alertmanager,
    alertmanager_details,
    grafana,
    datadog,
    cloudwatch,
    pagerduty,
    team_footer,
    team_header,
    unmarked,
)


def message(layout, failure, *, again=False, host=1):
    """`again` puts it on another host, and in other words."""
    says, host = (failure.says_again, 7) if again else (failure.says, host)
    return post(layout(failure.name, failure.service, says, f"{failure.service}-{host}") | {"color": "danger"})

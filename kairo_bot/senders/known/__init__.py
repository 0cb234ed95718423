"""The senders that need more than the general reader. To add one, write its file and list it here."""

from kairo_bot.senders.known import alertmanager, cloudwatch, datadog, grafana, opsgenie, pagerduty, sentry
from kairo_bot.senders.sender import Sender

SENDERS = {
    sender.name: sender
    for sender in (
        grafana.SENDER,  # Before Alertmanager, which would also recognise its webhooks.
        alertmanager.SENDER,
        pagerduty.SENDER,
        opsgenie.SENDER,
        datadog.SENDER,
        cloudwatch.SENDER,
        sentry.SENDER,
        Sender("newrelic", bot_names=("new relic",), alert_link=r"newrelic\.com/accounts/\d+/issues/([\w-]+)"),
        Sender("zabbix", alert_link=r"tr_events\.php\?triggerid=\d+&eventid=(\d+)"),
    )
}

"""CloudWatch alarms, through SNS or Amazon Q."""

import re

from kairo_bot.core.errors import InvalidInput
from kairo_bot.core.notification import Ignored, Notification
from kairo_bot.senders.payload import Field, json_object
from kairo_bot.senders.sender import Sender, identity_of, listed, webhook_notification
from kairo_bot.structure.text import ParsedText

_SLACK_TITLE = re.compile(r"CloudWatch Alarm \| (?P<name>.+?) \| (?P<region>[\w-]+) \| Account: (\d+)")


def read(body: Field) -> Notification | Ignored:
    alarm = body  # as SNS delivers a raw message
    if not body["AlarmName"]:
        if body["Type"].required() == "SubscriptionConfirmation":
            if not re.fullmatch("https://[!-~]{1,2000}", url := body["SubscribeURL"].required()):
                raise InvalidInput("SubscribeURL: must be an https address")
            return Ignored(reason="SNS sends nothing until the subscription is confirmed", confirm_url=url)
        if '"AlarmName"' not in body["Message"].required():
            return Ignored(reason="an SNS message that is no CloudWatch alarm")
        try:
            alarm = Field(json_object(str(body["Message"])), "Message")
        except InvalidInput:
            raise InvalidInput("Message: must be a JSON object in a string") from None
    name, state = alarm["AlarmName"].required(), alarm["NewStateValue"].required()
    region, account = [*str(alarm["AlarmArn"]).split(":"), "", "", "", "", ""][3:5]
    trigger = alarm["Trigger"]
    labels = {str(d["name"]): str(d["value"]) for d in trigger["Dimensions"].each()}
    labels |= {"metric": f"{trigger['Namespace']} {trigger['MetricName']}".strip(), "region": region}
    return webhook_notification(
        name,
        alarm["AlarmDescription"],
        alarm["NewStateReason"],
        *listed({"alarm state": state, **labels}),
        sender="cloudwatch",
        status="resolved" if state == "OK" else "firing",
        labels=labels,
        identity=_identity(name, region, account),
    )


def _read_title(parsed: ParsedText) -> tuple[str, str | None] | None:
    alarm = _SLACK_TITLE.match(parsed.title)
    return (alarm["name"], _identity(*alarm.groups())) if alarm else None


def _identity(name: str, region: str, account: str) -> str | None:
    return identity_of("cloudwatch", f"{region}:{account}:{name}")


SENDER = Sender(
    "cloudwatch",
    read,
    lambda body: body["TopicArn"] or body["AlarmName"],
    bot_names=("amazon q", "aws chatbot"),
    read_title=_read_title,
)

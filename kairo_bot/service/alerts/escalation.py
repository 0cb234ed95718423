"""The outgoing webhook for a failure that keeps coming back."""

import aiohttp

from kairo_bot.core.errors import InvalidInput, Unavailable
from kairo_bot.service.alerts.recurrence import thresholds_of
from kairo_bot.service.kairo import Kairo
from kairo_bot.store import alerts

_DEADLINE = aiohttp.ClientTimeout(total=10)


async def call_webhook(kairo: Kairo, alert_id: str) -> None:
    alert = await kairo.db.read(alerts.get, alert_id)
    url = alert and thresholds_of(kairo, alert).webhook
    if not alert or not url:
        return
    body = {
        "event": "recurring_alert",
        **alert.model_dump(mode="json", include={"id", "channel", "link", "recurrence", "brief"}),
        **alert.subject.model_dump(include={"title", "service", "severity"}),
    }
    # A job can run twice, so the key lets the receiver drop a repeat. The URL is secret and stays out of errors.
    headers = {"Idempotency-Key": alert.id}
    try:
        async with aiohttp.request(
            "POST", str(url), json=body, headers=headers, timeout=_DEADLINE, allow_redirects=False
        ) as response:
            status = response.status
    except (aiohttp.ClientError, TimeoutError) as error:
        raise Unavailable(f"The escalation webhook is not answering ({type(error).__name__})") from None
    if status >= 300:
        failure = Unavailable if status >= 500 or status == 429 else InvalidInput
        raise failure(f"The escalation webhook answered HTTP {status}")

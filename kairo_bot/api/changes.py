"""Routes that record deploys and configuration changes."""

from kairo_bot.api.routing import Call, Route
from kairo_bot.core.live import Change
from kairo_bot.core.notification import Ignored
from kairo_bot.live.deploys import GitHubEvent, read_github
from kairo_bot.senders.signing import Signing
from kairo_bot.service.briefs import changes

_GITHUB = Signing("x-hub-signature-256", prefix="sha256=")


async def record(call: Call, body: Change) -> Change:
    """Record a deploy or a configuration change."""
    return await changes.record(call.kairo, body)


async def github(call: Call, body: GitHubEvent) -> Change | Ignored:
    """Take GitHub's `deployment` and `deployment_status` webhooks."""
    change = read_github(body)
    return await changes.record(call.kairo, change) if isinstance(change, Change) else change


ROUTES = [
    Route("POST", "/api/changes", record),
    Route("POST", "/api/changes/github", github, signed=lambda call, body: call.is_signed_by("github", _GITHUB, body)),
]

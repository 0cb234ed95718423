"""The Bolt app and its two ways in: signed HTTP requests, and Socket Mode."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import structlog
from aiohttp import web
from pydantic import ValidationError
from slack_bolt import BoltResponse
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.async_app import AsyncApp
from slack_bolt.authorization import AuthorizeResult

from kairo_bot.core.errors import InvalidInput, KairoError, Unavailable, describe
from kairo_bot.core.page import say
from kairo_bot.jobs.broker import Broker
from kairo_bot.jobs.runner import Handler
from kairo_bot.service import outbox
from kairo_bot.service.alerts import intake
from kairo_bot.service.kairo import Kairo
from kairo_bot.slack import actions, blocks, commands, delivery, events, home, threads
from kairo_bot.slack.gateway import Gateway, Refused

log = structlog.get_logger()


def build(kairo: Kairo, slack: Gateway) -> AsyncApp:
    async def authorize() -> AuthorizeResult:
        """Bolt's default would acknowledge, and so lose, an event that arrives while Slack's API is failing."""
        me = await slack.identity()
        return AuthorizeResult(
            enterprise_id=me.enterprise_id, team_id=me.team_id, bot_user_id=me.user_id, bot_id=me.bot_id
        )

    async def provide(context: dict[str, Any], next_: Callable[[], Awaitable[None]]) -> None:
        context.update(kairo=kairo, slack=slack)
        await next_()

    secret = kairo.settings.slack_signing_secret
    app = AsyncApp(
        name="kairo",
        client=slack.client,
        authorize=authorize,
        signing_secret=secret.get_secret_value() if secret else None,
        request_verification_enabled=bool(secret),  # Without a secret there is no HTTP route.
        process_before_response=True,  # Commit, then acknowledge.
    )
    app.use(provide)
    app.error(on_error)
    for surface in (events, commands, actions, home):
        surface.register(app)
    return app


def handlers(kairo: Kairo, slack: Gateway, broker: Broker) -> dict[str, Handler]:
    return {
        outbox.DELIVER: partial(delivery.deliver, kairo, slack, broker),
        intake.ANSWER: partial(threads.answer_message, kairo, slack),
        intake.SAVE_THREAD: partial(threads.save_thread, kairo, slack),
        home.PUBLISH: partial(home.publish, kairo, slack),
        intake.BACKFILL: partial(threads.backfill, kairo, slack),
    }


async def on_error(error: Exception, body: dict[str, Any]) -> BoltResponse:
    """Tell the person what was wrong. Acknowledge nothing that is worth sending again."""
    if isinstance(error, ValidationError):
        error = InvalidInput(describe(error))
    if not isinstance(error, KairoError):
        log.error("slack_listener_failed", exc_info=error)
        return BoltResponse(status=500)
    content = blocks.message(say(str(error)))
    if "command" in body:
        return BoltResponse(status=200, body=content)
    if isinstance(error, Unavailable) or (isinstance(error, Refused) and "event" in body):
        log.warning("slack_request_refused", reason=str(error))
        await actions.respond_privately(body.get("response_url"), blocks.message(say(f"{error}. Please try again.")))
        return BoltResponse(status=503)
    if body.get("type") == "view_submission":
        inputs = list(body["view"]["state"]["values"])
        shown_at = "root_cause" if "root_cause" in inputs else inputs[0]
        return BoltResponse(status=200, body={"response_action": "errors", "errors": {shown_at: str(error)}})
    if "event" in body:
        log.warning("slack_event_unreadable", reason=str(error))
    await actions.respond_privately(body.get("response_url"), content)
    return BoltResponse(status=200)


def receiver(app: AsyncApp) -> Callable[[web.Request], Awaitable[web.Response]]:
    async def receive(request: web.Request) -> web.Response:
        try:
            parsed = await to_bolt_request(request)
        except (ValueError, AttributeError, TypeError, LookupError, RecursionError):
            raise InvalidInput("This is not a request from Slack") from None
        return await to_aiohttp_response(await app.async_dispatch(parsed))

    return receive


async def listen(app: AsyncApp, kairo: Kairo, slack: Gateway, app_token: str) -> None:
    """Hold a Socket Mode connection until cancelled. The SDK reconnects it."""
    from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler

    client = AsyncSocketModeHandler(app, app_token, web_client=slack.client, ping_interval=5).client

    def problem() -> str | None:
        is_open = client.current_session and not client.current_session.closed
        return None if is_open else "Socket Mode is not connected; check SLACK_APP_TOKEN with `kairo doctor`"

    kairo.watched["slack_socket"] = problem
    try:
        await client.connect()  # type: ignore[no-untyped-call]
        await asyncio.Event().wait()
    finally:
        await client.close()  # type: ignore[no-untyped-call]

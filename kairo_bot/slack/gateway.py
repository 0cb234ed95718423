"""Slack's Web API: deadlines, failures that say whether to try again, and who and where people are."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar, cast

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from kairo_bot.core.actor import Actor, Place
from kairo_bot.core.errors import Forbidden, KairoError, Unavailable
from kairo_bot.settings import Settings

T = TypeVar("T")

CALL_SECONDS = 8
SCOPES = (
    "app_mentions:read",
    "channels:history",
    "channels:read",
    "chat:write",
    "commands",
    "groups:history",
    "groups:read",
    "im:history",
    "im:read",
    "reactions:read",
    "users:read",
)
_LOOKUP_SECONDS = 2  # Slack allows three seconds for an acknowledgement.
_FRESH_SECONDS = 60
_TEMPORARY_ERRORS = {"ratelimited", "internal_error", "fatal_error", "service_unavailable", "request_timeout"}
_BAD_TOKEN = "copy the Bot User OAuth Token into SLACK_BOT_TOKEN again"
_FIXES = {
    "channel_not_found": "check the channel's id, and run /invite @Kairo there",
    "not_in_channel": "run /invite @Kairo there",
    "is_archived": "unarchive the channel, or use another",
    "missing_scope": "update the app from its manifest and reinstall it",
    **dict.fromkeys(("invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"), _BAD_TOKEN),
}


class Refused(KairoError):
    """Slack refused the call, and will keep refusing until someone fixes the cause."""

    def __init__(self, code: str, channel: str | None = None) -> None:
        where, fix = f" for channel {channel}" if channel else "", _FIXES.get(code)
        super().__init__(f"Slack answered {code}{where}" + (f": {fix}" if fix else ""))
        self.code, self.bad_token = code, fix == _BAD_TOKEN


class Identity(NamedTuple):
    team_id: str
    enterprise_id: str | None
    user_id: str
    bot_id: str
    url: str
    scopes: frozenset[str]


class Gateway:
    def __init__(self, settings: Settings, token: str) -> None:
        self._settings = settings
        self._session = aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=CALL_SECONDS))
        # The SDK would send again after a dropped connection, which can post twice.
        url = str(settings.slack_api_url).rstrip("/") + "/"
        self.client = AsyncWebClient(token, url, session=self._session, retry_handlers=[])
        self._known: dict[str, tuple[float, Any]] = {}
        self._identity: Identity | None = None
        self.problem: str | None = None

    async def call(self, method: str, **arguments: Any) -> dict[str, Any]:
        given = {name: value for name, value in arguments.items() if value is not None}
        writes = method.startswith(("chat.", "views."))
        try:
            call = self.client.api_call
            response = await (call(method, json=given) if writes else call(method, params=given))
        except SlackApiError as error:
            raise self._failure(error.response, arguments.get("channel")) from None
        except (aiohttp.ClientError, TimeoutError) as error:
            self.problem = f"Slack is not answering ({type(error).__name__})"
            raise Unavailable(self.problem) from None
        self.problem = None
        return {**dict(response.data), "scopes": response.headers.get("x-oauth-scopes", "")}  # type: ignore[arg-type]

    async def pages(self, method: str, pause: float = 0, **arguments: Any) -> AsyncIterator[list[dict[str, Any]]]:
        """The messages of a channel or a thread, a page at a time, with `pause` seconds between pages."""
        cursor = None
        while True:
            page = await self.call(method, cursor=cursor, limit=200, **arguments)
            yield page["messages"]
            if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
                return
            await asyncio.sleep(pause)

    async def identity(self) -> Identity:
        if not self._identity:
            me = await self.call("auth.test")
            scopes = frozenset(me["scopes"].replace(",", " ").split())
            self._identity = Identity(
                me["team_id"], me.get("enterprise_id"), me["user_id"], me["bot_id"], me.get("url", ""), scopes
            )
        return self._identity

    async def link_to(self, channel: str, ts: str) -> str:
        return f"{(await self.identity()).url}archives/{channel}/p{ts.replace('.', '')}"

    def learn_place(self, channel: str, private: bool, shared: bool) -> Place:
        """Remember the kind of channel that an event reports, which saves a call to Slack."""
        place = Place(channel, private, shared and channel not in self._settings.kairo_trusted_shared_channels)
        self._known[channel] = time.monotonic(), place
        return place

    async def place(self, channel: str) -> Place:
        async def look_up() -> Place:
            try:
                found = (await self.call("conversations.info", channel=channel))["channel"]
            except Refused as refusal:  # Kairo cannot see it, so it is taken for private.
                return Place(channel, private=True, problem=str(refusal))
            private = any(found.get(kind) for kind in ("is_private", "is_im", "is_mpim"))
            place = self.learn_place(
                channel, private, bool(found.get("is_ext_shared") or found.get("is_pending_ext_shared"))
            )
            absent = found.get("is_member") is False
            return replace(place, problem=str(Refused("not_in_channel", channel))) if absent else place

        return await self._cached(channel, look_up)

    async def place_at_once(self, channel: str) -> Place:
        """Like `place`, but for a webhook, which must not wait for Slack. Delivery checks again before it posts."""
        try:
            return await asyncio.wait_for(self.place(channel), 0.5)
        except (Unavailable, TimeoutError):
            known = self._known.get(channel)
            return known[1] if known else Place(channel, private=True)

    async def asker(self, user_id: str, channel: str | None) -> tuple[Actor, Place]:
        """Check that a person may use memory. With no channel, as in App Home, they see only shared memory."""

        async def look_up() -> dict[str, Any]:
            return dict((await self.call("users.info", user=user_id))["user"])

        async def where() -> Place:
            return await self.place(channel) if channel else Place()

        user, place, me = await asyncio.gather(self._cached(user_id, look_up), where(), self.identity())
        if place.external:
            raise Forbidden("This channel is shared with another organisation, so I keep the team's memory out of it.")
        organisation = (user.get("enterprise_user") or {}).get("enterprise_id")
        colleague = user.get("team_id") == me.team_id or (organisation and organisation == me.enterprise_id)
        guest = any(user.get(kind) for kind in ("is_restricted", "is_ultra_restricted", "is_stranger"))
        trusted_here = channel in self._settings.kairo_trusted_shared_channels
        if (guest or not colleague) and not (trusted_here or (colleague and self._settings.kairo_allow_guests)):
            raise Forbidden("The team's memory is not open to guests.")
        name = (user.get("profile") or {}).get("display_name") or user.get("name") or user_id
        return Actor(user_id, name, place.private_to), place

    async def aclose(self) -> None:
        await self._session.close()

    async def _cached(self, key: str, look_up: Callable[[], Awaitable[T]]) -> T:
        at, value = self._known.get(key, (None, None))
        if at is None or time.monotonic() - at > _FRESH_SECONDS or getattr(value, "problem", None):
            try:
                value = await asyncio.wait_for(look_up(), _LOOKUP_SECONDS)
            except TimeoutError:
                raise Unavailable("Slack is slow to answer") from None
            self._known[key] = time.monotonic(), value
        return cast(T, value)

    def _failure(self, response: Any, channel: str | None) -> KairoError:
        status, data = getattr(response, "status_code", 500), getattr(response, "data", None)
        code = str(data.get("error") or "") if isinstance(data, dict) else ""
        if status == 429 or code == "ratelimited":
            wait = str(response.headers.get("Retry-After", ""))
            return Unavailable("Slack asked Kairo to slow down", retry_after=max(int(wait) if wait.isdigit() else 1, 1))
        if status >= 500 or not code or code in _TEMPORARY_ERRORS:
            self.problem = f"Slack is failing ({code or f'HTTP {status}'})"
            return Unavailable(self.problem)
        refusal = Refused(code, channel)
        self.problem = str(refusal) if refusal.bad_token else None
        return refusal

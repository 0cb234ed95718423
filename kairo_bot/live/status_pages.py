"""Vendors' status pages, in Statuspage's format."""

from pydantic import BaseModel, ValidationError

from kairo_bot.core.errors import Unavailable
from kairo_bot.core.live import Finding
from kairo_bot.core.model import clip
from kairo_bot.live.http import get_json

_SECONDS = 5


class _Status(BaseModel):
    indicator: str
    description: str


class _Incident(BaseModel):
    name: str


class _Summary(BaseModel):
    status: _Status
    incidents: list[_Incident] = []


async def read_status(vendor: str, page: str) -> Finding:
    page = page.partition("/api/v2")[0].rstrip("/")
    try:
        summary = _Summary.model_validate(await get_json(f"{page}/api/v2/summary.json", _SECONDS))
    except ValidationError:
        raise Unavailable("not in Statuspage's format") from None
    if summary.incidents:
        text = f"{vendor} reports an incident: {clip(summary.incidents[0].name, 150)}"
    elif summary.status.indicator != "none":
        text = f"{vendor} reports: {clip(summary.status.description, 150)}"
    else:
        text = f"{vendor}'s status page is green, which does not clear it: pages lag"
    return Finding(kind="vendor", text=text, url=page)

"""The document, and a live server checked against it."""

import asyncio
import sys
from pathlib import Path

import pytest
import schemathesis

from kairo_bot.api.web import ROUTES
from tests.llm.endpoint import Endpoint, begin, finished
from tests.support.driver import TOKEN
from tests.support.history import POOL
from tests.support.remote import serving

# Left out: Kairo reads more than the schema allows (null, a number for a string), and has rules that a
# schema cannot state (an id must exist), so neither "valid is accepted" nor "invalid is refused" holds.
CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,response_headers_conformance,"
    "response_schema_conformance,unsupported_method,ignored_auth"
)
CONFIG = """
checks.not_a_server_error.expected-statuses = ["2xx", "4xx", "503"]  # 503: too many investigations at once
parameters = {{ "path.id" = "{run_id}", "body.triage_id" = "{alert_id}" }}
"""


@pytest.fixture
async def endpoint():
    async with serving(Endpoint().handle) as url:
        yield url


async def test_the_document_is_valid_public_and_covers_every_route(bot):
    status, document = await bot.request("GET", "/openapi.json", headers={})

    assert status == 200
    schemathesis.openapi.from_dict(document).validate()
    operations = {(method.upper(), path): each[method] for path, each in document["paths"].items() for method in each}
    public = {path for (_, path), operation in operations.items() if operation.get("security") == []}
    assert public == {"/healthz", "/readyz", "/metrics", "/openapi.json"}
    assert len({operation["operationId"] for operation in operations.values()}) == len(ROUTES) + len(public)
    assert all("401" in operations[route.method, route.path]["responses"] for route in ROUTES)
    sender, channel = operations["POST", "/api/alert/{sender}"]["parameters"]
    assert "grafana" in sender["schema"]["enum"]
    assert (channel["name"], channel["in"], channel["required"]) == ("channel", "query", False)


async def test_an_unhealthy_answer_is_a_503_with_the_same_body(bot):
    bot.kairo.broken = True

    assert await bot.request("GET", "/healthz") == (503, {"alive": False})
    assert (await bot.request("GET", "/readyz"))[0] == 503


@pytest.mark.service
async def test_generated_requests_get_only_documented_answers(start, endpoint):
    bot = await start(slack_bot_token=None, kairo_model="none", kairo_llm_base_url=endpoint, kairo_llm_model="m")
    alert_id, run_id = (
        (await bot.api("/api/alert", {"title": POOL[0], "text": POOL[1]}))["id"],
        await begin(bot, *POOL),
    )
    await finished(bot, run_id)
    known = CONFIG.format(run_id=run_id, alert_id=alert_id)
    await asyncio.to_thread(Path("schemathesis.toml").write_text, known)

    checker = await asyncio.create_subprocess_exec(
        Path(sys.executable).with_name("schemathesis"),
        *("run", f"{bot.url}/openapi.json", "--header", f"Authorization: Bearer {TOKEN}"),
        *("--checks", CHECKS, "--phases", "coverage,fuzzing", "--max-examples", "15", "--seed", "1"),
        *("--generation-database", "none", "--suppress-health-check", "all", "--no-color"),
        stdout=asyncio.subprocess.PIPE,
    )
    report, _ = await checker.communicate()

    print(report.decode())
    assert checker.returncode == 0

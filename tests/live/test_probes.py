"""Probes against real Prometheus and PostgreSQL."""

import psycopg
import pytest

from kairo_bot.core.probe import Probe
from kairo_bot.live.probes import run_probe
from tests.support.driver import until
from tests.support.services import Program, free_port

pytestmark = pytest.mark.service


async def result(values, **probe):
    return (await run_probe(Probe(name="P", service="s", **probe), values)).text.removeprefix("P: ")


async def test_promql_takes_an_alerts_values_only_as_values(tmp_path):
    port = free_port()
    target = f"{{job_name: shop, scrape_interval: 1s, static_configs: [{{targets: ['127.0.0.1:{port}']}}]}}"
    (tmp_path / "p.yml").write_text(f"scrape_configs: [{target}]")
    flags = (
        f"--config.file={tmp_path}/p.yml",
        f"--storage.tsdb.path={tmp_path}",
        f"--web.listen-address=127.0.0.1:{port}",
    )

    def ask(promql, service="shop"):
        return result({"service": service}, promql=promql, url=f"http://127.0.0.1:{port}")

    async def is_scraped():
        return await ask("sum by (job) (up{job=$service})") == "1 (job=shop)"

    with Program(port, "prometheus", *flags):
        await until(is_scraped, 60)
        assert await ask("up{job=$service}", 'x"} or up{job="shop') == "no data"
        assert await ask("up{job=~$service}", ".*") == "no data"
        assert (await ask("{job=$service}")).endswith("; and more")
        assert await ask("up{job=$region}") == "could not be checked (the alert has no region)"
        assert await ask("up{") == "could not be checked (HTTP 400)"


async def test_postgresql_itself_keeps_a_probe_read_only_and_short(postgres, monkeypatch):
    url = postgres.new_database()
    with psycopg.connect(url, autocommit=True) as owner:
        owner.execute(
            """CREATE TABLE orders (region text); INSERT INTO orders VALUES ('eu'), ('us');
            CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM orders; SELECT 1';
            CREATE ROLE prober LOGIN; GRANT ALL ON orders TO prober"""
        )
    monkeypatch.setenv("SHOP", url.replace("kairo@", "prober@"))

    def ask(sql, region="eu"):
        return result({"region": region}, sql=sql, database_env="SHOP", timeout_seconds=1)

    counting = "SELECT count(*)::int AS n FROM orders WHERE region = :region AND region NOT LIKE '%:x';"
    assert await ask(counting, "eu' OR '1'='1") == "n=0"
    assert "read-only transaction" in await ask("SELECT wipe()")
    for sql in ("DELETE FROM orders", "SELECT 1; COMMIT; DELETE FROM orders"):
        assert "could not be checked" in await ask(sql)
    assert await ask("SELECT pg_sleep(30)") == "could not be checked (timed out)"
    assert await ask("SELECT generate_series(1, 1000000000) AS i") == "i=1; i=2; i=3; and more"
    assert await ask(counting) == "n=1"

    monkeypatch.setenv("SHOP", url)
    assert "too powerful" in await ask(counting)

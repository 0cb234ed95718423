"""Run one read-only SQL query. The database itself refuses writes; Kairo does not inspect the SQL for them."""

import re
import sqlite3
import time
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from kairo_bot.core.errors import InvalidInput, Unavailable
from kairo_bot.core.model import clip
from kairo_bot.core.redaction import redact

_LONGEST_CELL = 200
_SQLITE_READS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
# Such roles can read the server's files or end other sessions even in a read-only transaction.
_IS_POWERFUL = """
    SELECT bool_or(pg_has_role(oid, 'MEMBER')) FROM pg_roles WHERE rolsuper
    OR rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program', 'pg_signal_backend')
"""
_PLACEHOLDER = re.compile(r"""'[^']*+'|"[^"]*+"|--[^\n]*+|::|:([A-Za-z_]\w*)""")


class Rows(NamedTuple):
    columns: list[str]
    rows: list[list[str]]
    more: bool


def query(url: str, sql: str, values: Mapping[str, str], seconds: float, most_rows: int) -> Rows:
    """Blocks. `url` is `postgresql://...` or `sqlite:///PATH`; `:name` in the SQL is bound from `values`."""
    if missing := [name for name in _PLACEHOLDER.findall(sql) if name and name not in values]:
        raise InvalidInput(f"the alert has no {missing[0]}")
    run = _sqlite if url.startswith("sqlite:") else _postgresql
    columns, rows = run(url, sql.strip().rstrip(";"), values, seconds, most_rows + 1)
    cells = [[clip(redact(str(cell)[:10_000]), _LONGEST_CELL) for cell in row] for row in rows[:most_rows]]
    return Rows(columns, cells, len(rows) > most_rows)


def _sqlite(url: str, sql: str, values: Mapping[str, str], seconds: float, limit: int) -> tuple[list[str], list[Any]]:
    deadline, file = time.monotonic() + seconds, Path(url.removeprefix("sqlite:///")).absolute()
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True, timeout=seconds)) as connection:
            connection.set_authorizer(_only_reads)
            connection.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 1_000_000)
            cursor = connection.execute(sql, dict(values))
            return [column[0] for column in cursor.description or ()], cursor.fetchmany(limit)
    except sqlite3.Error as error:
        raise (Unavailable("timed out") if time.monotonic() > deadline else InvalidInput(str(error))) from None


def _only_reads(action: int, name: str | None, *_: object) -> int:
    lists_columns = action == sqlite3.SQLITE_PRAGMA and name == "table_info"
    return sqlite3.SQLITE_OK if action in _SQLITE_READS or lists_columns else sqlite3.SQLITE_DENY


def _postgresql(
    url: str, sql: str, values: Mapping[str, str], seconds: float, limit: int
) -> tuple[list[str], list[Any]]:
    import psycopg

    sql = _PLACEHOLDER.sub(lambda found: f"%({found[1]})s" if found[1] else found[0], sql.replace("%", "%%"))
    try:
        with closing(psycopg.connect(url, connect_timeout=max(round(seconds), 2))) as connection:
            connection.read_only = True
            connection.execute("SELECT set_config('statement_timeout', %s, true)", [str(round(seconds * 1000))])
            if connection.execute(_IS_POWERFUL).fetchone() == (True,):
                raise InvalidInput("its database role is too powerful; use one that can only SELECT")
            # A server-side cursor takes one SELECT and nothing else, and makes only the rows asked for.
            with connection.cursor("probe") as cursor:
                cursor.execute(sql, values)
                return [column.name for column in cursor.description or ()], cursor.fetchmany(limit)
    except psycopg.errors.QueryCanceled:
        raise Unavailable("timed out") from None
    except psycopg.Error as error:
        if not error.sqlstate:  # This message is the client's, and it may quote the URL.
            raise Unavailable("the database is not answering") from None
        raise InvalidInput(redact(error.diag.message_primary or error.sqlstate)) from None

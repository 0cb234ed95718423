"""Words that people and monitors use for the same symptom."""

from collections.abc import Iterable, Iterator, Sequence

from kairo_bot.core.episode import derived_id
from kairo_bot.core.terms import terms_of

BUILT_IN = (
    "timeout, timed out, 504, deadline exceeded, ETIMEDOUT, slow, latency, hang, 超时, タイムアウト, 遅延",
    "webhook, callback, 回调",
    "OOM, OOMKilled, out of memory, OutOfMemoryError, memory exhausted, 内存不足, メモリ不足",
    "disk full, no space left, ENOSPC, disk space, diskspace, disk pressure, 磁盘已满, 容量不足",
    "429, rate limit, throttle, too many requests, quota, 限流",
    "503, 502, unavailable, bad gateway, unreachable, outage, 不可用",
    "connection refused, ECONNREFUSED, connection reset, ECONNRESET",
    "401, 403, unauthorized, unauthorised, forbidden, access denied, permission denied",
    "certificate, cert, TLS, SSL, x509, 证书, 証明書",
    "DNS, NXDOMAIN, name resolution, ENOTFOUND, no such host",
    "crash, segfault, SIGSEGV, segmentation fault, panic, core dump, 崩溃, クラッシュ",
    "CrashLoopBackOff, crash loop, crashloop, restart loop",
    "database, db, 数据库, データベース",
    "postgres, postgresql",
    "kubernetes, k8s",
    "deploy, deployment, rollout, 部署, デプロイ",
    "backlog, lag, queue depth, 积压",
    "login, log in, sign in, signin, 登录, ログイン",
    "NPE, NullPointerException, null pointer",
)


class Thesaurus:
    """The built-in groups plus the team's. A member is a word or a phrase, in any language."""

    def __init__(self, extra: Iterable[Sequence[str]] = ()) -> None:
        groups = [*(line.split(", ") for line in BUILT_IN), *extra]
        self.id = derived_id("TH", *("\t".join(group) for group in groups))
        self._by_first_word: dict[str, list[tuple[list[str], str]]] = {}
        for group in groups:
            for member in group:
                if phrase := terms_of(member).words:
                    self._by_first_word.setdefault(phrase[0], []).append((phrase, f"~{group[0]}"))

    def concepts(self, words: list[str]) -> Iterator[str]:
        """A term for each group with a member among these words: a tilde and the group's first member."""
        for at, word in enumerate(words):
            for phrase, concept in self._by_first_word.get(word, ()):
                if words[at : at + len(phrase)] == phrase:
                    yield concept

"""Starting and reading investigations. Stored steps are their only state, so any replica can show one."""

import uuid
from datetime import timedelta
from functools import partial

from kairo_bot import llm
from kairo_bot.core.actor import Actor
from kairo_bot.core.episode import derived_id
from kairo_bot.core.errors import InvalidInput, NotFound, Unavailable
from kairo_bot.core.investigation import Ask, Step
from kairo_bot.core.post import Post
from kairo_bot.jobs.runner import Handler
from kairo_bot.service.alerts import reading
from kairo_bot.service.kairo import Kairo
from kairo_bot.service.llm import quoting
from kairo_bot.service.llm.investigator import investigate, notice
from kairo_bot.store import jobs, posts
from kairo_bot.store import steps as stored
from kairo_bot.store.database import Tx

INVESTIGATE = "investigate"
LONGEST_QUESTION = 8_000
_GRACE = timedelta(seconds=30)  # An unfinished investigation stops counting as running this long after its time limit.


def handlers(kairo: Kairo) -> dict[str, Handler]:
    """These jobs run even with the LLM off, so that those which an earlier server left come to an end."""
    return {INVESTIGATE: partial(investigate, kairo), quoting.IMPROVE: quoting.draft_improver(kairo)}


async def start(
    kairo: Kairo,
    question: str,
    actor: Actor,
    *,
    use_memory: bool = True,
    alert_id: str | None = None,
    post: Post | None = None,
    investigation_id: str | None = None,
    as_job: bool = True,
) -> str:
    """Commit the question and return its id. `post` is the Slack message that is to show the progress."""
    alert = (await reading.look_up(kairo, alert_id, actor)).alert if alert_id else None
    private_to = (alert and alert.private_to) or actor.private_channel
    llm.require(kairo.settings, private_to)
    if len(question) > LONGEST_QUESTION:
        raise InvalidInput(f"question: it is longer than {LONGEST_QUESTION:,} characters")
    ask = Ask(use_memory=use_memory, private_to=private_to, alert_id=alert_id, post_id=post and post.id)
    first = Step(number=1, kind="question", text=question, at=kairo.now(), ask=ask)
    if not first.text:
        raise InvalidInput("question: it is empty")
    name = investigation_id or derived_id("Q", uuid.uuid4().hex)

    def commit(tx: Tx) -> bool:
        known = stored.load(tx, name)
        if known and known[0].text == first.text:
            return True
        since = first.at - timedelta(seconds=kairo.settings.kairo_llm_seconds) - _GRACE
        if stored.count_unfinished(tx, since) >= kairo.settings.kairo_llm_at_once:
            return False  # Raising `Unavailable` here would be taken for a database failure.
        stored.save(tx, name, [first])
        if post:
            posts.send(tx, post.model_copy(update={"notice": notice([first])}))
        if as_job:
            jobs.schedule(tx, jobs.Job(INVESTIGATE, name))
        return True

    if not await kairo.db.write(commit):
        raise Unavailable("Too many investigations are running; try again shortly", retry_after=10)
    return name


async def run(
    kairo: Kairo, question: str, actor: Actor, *, use_memory: bool = True, alert_id: str | None = None
) -> list[Step]:
    """Run a whole investigation without a job, for a caller that waits and may have no server running."""
    name = await start(kairo, question, actor, use_memory=use_memory, alert_id=alert_id, as_job=False)
    await investigate(kairo, name)
    return await steps(kairo, name, actor)


async def steps(kairo: Kairo, investigation_id: str, actor: Actor) -> list[Step]:
    found = await kairo.db.read(stored.load, investigation_id) if investigation_id.isprintable() else []
    if not found or not found[0].ask or not actor.sees(found[0].ask.private_to):
        raise NotFound("That investigation is not known; it may have expired")
    return found

"""From an alert's text to a brief. Stores nothing."""

from contextlib import suppress

from kairo_bot import metrics
from kairo_bot.core.brief import Brief, Note, Query
from kairo_bot.core.errors import InvalidInput, Unavailable
from kairo_bot.recall.compose import compose
from kairo_bot.recall.index import Index
from kairo_bot.service.briefs import live_checks
from kairo_bot.service.kairo import Kairo
from kairo_bot.store import episodes, feedback, memory_log


async def recall(kairo: Kairo, query: Query, private_to: str | None = None) -> Brief:
    """`private_to` is the private channel that is asking, whose own memory it may also use."""
    analysed = None

    def brief_from(index: "Index", also: list[str]) -> Brief:
        nonlocal analysed
        analysed = analysed or index.analyser.read(query)
        ranking = index.rank(analysed, now=query.at or kairo.now(), channel=private_to, also=also)
        with kairo.db.connect() as tx:
            recent, cited = live_checks.recent_changes(tx, kairo, query), episodes.load(tx, ranking.incident_ids)
            brief = compose(ranking, cited, no_recent_changes=recent.no_recent_changes)
            brief = live_checks.annotate(tx, kairo, brief, recent, analysed, cited, private_to)
            shown = [each.incident_id for each in brief.citations]
            noted = feedback.latest_notes(tx, shown, private_to) if shown else []
        notes = [Note(incident_id=each.incident_id, user=each.user, text=each.note) for each in noted]
        return brief.model_copy(update={"notes": tuple(notes)})

    with metrics.STAGE_SECONDS.labels("recall").time():
        brief = await kairo.memory.use(lambda index: brief_from(index, []))

    bank, context = kairo.bank, list[str]()
    # A strong match needs no second opinion, and a private alert's words stay out of the shared bank.
    if bank and not bank.problem and brief.verdict != "strong_match" and not private_to:
        with suppress(Unavailable, InvalidInput), metrics.STAGE_SECONDS.labels("hindsight").time():
            item_ids, context = await bank.recall(query.text)
            found = [each.removeprefix(memory_log.EPISODE) for each in item_ids if each.startswith(memory_log.EPISODE)]
            if found:
                brief = await kairo.memory.use(lambda index: brief_from(index, list(dict.fromkeys(found))))

    degraded = (
        *brief.degraded,
        kairo.memory.problem and "Matched by words only: the embedding model is not available.",
        bank and bank.problem and f"{bank.problem}; this is from the local index alone.",
    )
    return brief.model_copy(update={"bank_context": tuple(context[:1]), "degraded": tuple(filter(None, degraded))})

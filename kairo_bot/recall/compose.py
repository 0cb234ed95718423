"""Writes the brief: every line is quoted from the episodes of the best problem and its repeats."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from kairo_bot.core.brief import Brief, Citation, Match
from kairo_bot.core.episode import Episode
from kairo_bot.core.terms import terms_of
from kairo_bot.recall.advice import follow_ups, plan
from kairo_bot.recall.causes import compete, share_a_fix
from kairo_bot.recall.ranking import Ranked, Ranking

MOST_DISTINCTIONS = 2
MOST_LINES_COMPARED = 20
LONGEST_DISTINCTION = 200

_CITED = tuple(Citation.model_fields)


def compose(ranking: Ranking, episodes: Mapping[str, Episode], *, no_recent_changes: bool = False) -> Brief:
    """The brief for a ranking. Episodes that were forgotten since are left out.

    `no_recent_changes` says that a change feed covers the service and shows none.
    """
    shown = [ranked for ranked in ranking.problems if ranked.incident_id in episodes]
    if ranking.verdict == "no_match" or not shown or shown[0] is not ranking.problems[0]:
        return Brief(matches=tuple(_match(ranked, episodes) for ranked in shown))

    first, *others = shown
    best, explained = episodes[first.incident_id], episodes.get(first.cause_from or "")
    precedents = [episodes[incident_id] for incident_id in ranking.precedents if incident_id in episodes]
    agreeing, competing = _by_cause(precedents, explained)
    advice = plan(agreeing, no_recent_changes=no_recent_changes)
    others += [
        replace(first, incident_id=name, cause_from=name, rival=True, superseded_by=None, shared_terms=(), signals={})
        for name in competing
    ]
    cited = dict.fromkeys([first.incident_id, first.cause_from, *ranking.precedents])
    rivals = [episodes[ranked.incident_id] for ranked in others if ranked.rival]
    fixed_at = max((episode.fixed_at for episode in (best, *agreeing) if episode.fixed_at), default=None)
    matches = [_match(first, episodes, apart_from=rivals, fixed_at=fixed_at)]
    matches += [_match(ranked, episodes, apart_from=[best] if ranked.rival else []) for ranked in others]
    return Brief(
        verdict=ranking.verdict,
        boundary=ranking.boundary,
        differences=ranking.differences,
        vote=ranking.vote,
        root_cause=explained.root_cause if explained else None,
        root_cause_from=explained.incident_id if explained else None,
        resolution=advice.resolution,
        skip=advice.skip,
        avoid=plan(precedents).avoid if competing else advice.avoid,  # the cause may be the other one
        follow_ups=follow_ups(agreeing),
        citations=tuple(Citation(**_cite(episodes[name])) for name in cited if name and name in episodes),
        matches=tuple(matches),
    )


def _by_cause(precedents: Sequence[Episode], explained: Episode | None) -> tuple[list[Episode], list[str]]:
    """The episodes that may advise under the quoted cause, and the id of one for each competing cause."""
    apart = [episode for episode in precedents if explained and compete(explained, episode)]
    if not (explained and apart):
        return list(precedents), []

    def agrees(episode: Episode) -> bool:
        if episode.root_cause:
            return episode not in apart
        return share_a_fix(episode, explained) or not any(share_a_fix(episode, other) for other in apart)

    distinct = [one for n, one in enumerate(apart) if all(compete(one, other) for other in apart[:n])]
    return list(filter(agrees, precedents)), [episode.incident_id for episode in distinct]


def _distinctions(episode: Episode, others: Sequence[Episode]) -> tuple[str, ...]:
    """The episode's symptoms that have most words which the others lack."""
    theirs = {word for other in others for line in _symptoms(other) for word in terms_of(line).words}
    novelty = {}
    for line in _symptoms(episode):
        words = set(terms_of(line).words)
        novelty[line] = len(words - theirs) / max(len(words), 1)
    return tuple(sorted(filter(novelty.get, novelty), key=lambda line: -novelty[line])[:MOST_DISTINCTIONS])


def _symptoms(episode: Episode) -> list[str]:
    lines = "\n".join([*episode.symptoms, episode.title]).split("\n", MOST_LINES_COMPARED)
    return [line.strip()[:LONGEST_DISTINCTION] for line in lines[:MOST_LINES_COMPARED]]


def _cite(episode: Episode) -> dict[str, Any]:
    return {name: getattr(episode, name) for name in _CITED}


def _match(
    ranked: Ranked,
    episodes: Mapping[str, Episode],
    apart_from: Sequence[Episode] = (),
    fixed_at: datetime | None = None,
) -> Match:
    episode = episodes[ranked.incident_id]
    return Match(
        **_cite(episode),
        score=ranked.score,
        problem_id=ranked.problem_id,
        episodes=ranked.episodes,
        times=ranked.times,
        boundary=episode.classification,
        root_cause=episodes.get(ranked.cause_from or "", episode).root_cause,
        rival=ranked.rival,
        distinguished_by=_distinctions(episode, apart_from) if apart_from else (),
        fixed_at=fixed_at or episode.fixed_at,
        superseded_by=ranked.superseded_by,
        shared_terms=ranked.shared_terms,
        signals=ranked.signals,
    )

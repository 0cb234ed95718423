"""Replays a memory in time order: what would Kairo have said of each episode, knowing only earlier ones?"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from kairo_bot.core.brief import Query
from kairo_bot.core.episode import Boundary, Episode
from kairo_bot.core.model import MAX_TEXT, Model
from kairo_bot.recall.analyser import AnalysedQuery, Analyser
from kairo_bot.recall.index import Index
from kairo_bot.recall.ranking import Ranking

MOST_POINTS = 10  # The curve has at most this many points.
FEWEST_PER_POINT = 5  # Each point covers at least this many recurrences.


class Question(NamedTuple):
    episode: Episode
    at: datetime
    analysed: AnalysedQuery  # its title and symptoms, as an alert
    earlier: frozenset[str]  # the earlier episodes of its problem
    memory: Index  # until the next question, it holds just the earlier episodes
    remembered: int


class Tally(Model):
    right: int = 0
    wrong: int = 0
    silent: int = 0


class Point(Model):
    """Accuracy over a run of consecutive recurrences."""

    episodes: int  # How many episodes memory held at the last of these recurrences.
    recurrences: int
    top3: float


class Report(Model):
    episodes: int
    undated: int  # Episodes with no date are left out.
    recurrences: Tally  # right: a match, with an earlier episode of the same problem first
    first_times: Tally  # silent is the right answer; `wrong` counts every match
    strong: Tally  # all strong matches
    boundaries: Tally  # of the episodes that have one
    top1: float | None
    top3: float | None
    gain: float | None  # right matches less wrong strong ones, as a share of all; no memory scores 0
    minutes_at_stake: float  # the time to resolve the recurrences that were matched rightly
    curve: tuple[Point, ...]


class _Answer(NamedTuple):
    episode: Episode
    remembered: int
    place: int | None  # The right problem's rank among the matches, from 0.
    recurs: bool
    verdict: str
    boundary: Boundary


def questions(
    episodes: Iterable[Episode], analyser: Analyser, packed: Callable[[Episode], bytes] | None = None
) -> Iterator[Question]:
    """Each dated episode in turn. `packed` may supply cached index entries."""
    kept = [episode for episode in episodes if episode.review != "draft"]
    problem_of = _problems(kept)
    dated = sorted(((e.started_at, e) for e in kept if e.started_at), key=lambda pair: pair[0])
    index, remembered = Index(analyser), 0
    seen: dict[str, list[Episode]] = {}
    for at, pairs in groupby(dated, key=lambda pair: pair[0]):
        moment = [episode for _, episode in pairs]
        for episode in moment:
            text = "\n".join([episode.title, *episode.symptoms])[:MAX_TEXT]
            query = Query.model_construct(text=text, service=episode.service, region=episode.region, at=at)
            before = seen.get(problem_of[episode.incident_id], ())
            earlier = frozenset(e.incident_id for e in before if e.private_to in (None, episode.private_to))
            yield Question(episode, at, analyser.read(query), earlier, index, remembered)
        index.update((episode.incident_id, (packed or analyser.pack)(episode)) for episode in moment)
        remembered += len(moment)
        for episode in moment:
            seen.setdefault(problem_of[episode.incident_id], []).append(episode)


def backtest(
    episodes: Iterable[Episode],
    analyser: Analyser,
    packed: Callable[[Episode], bytes] | None = None,
    progress: Callable[[], object] = lambda: None,
) -> Report:
    """How Kairo would have done. `recurrence_of` is the truth; `progress` is called once an episode."""
    kept = [episode for episode in episodes if episode.review != "draft"]
    answers = []
    for question in questions(kept, analyser, packed):
        ranking = question.memory.rank(question.analysed, now=question.at, channel=question.episode.private_to)
        answers.append(_answer(question, ranking))
        progress()
    again = [answer for answer in answers if answer.recurs]
    matched = [answer for answer in again if answer.place == 0 and answer.verdict != "no_match"]
    strong = _tally([answer for answer in answers if answer.verdict == "strong_match"])
    said = [(a.episode.classification, a.boundary) for a in answers if a.episode.classification != "unknown"]
    right, silent = sum(truth == ours for truth, ours in said), sum(ours == "unknown" for _, ours in said)
    return Report(
        episodes=len(answers),
        undated=len(kept) - len(answers),
        recurrences=_tally(again),
        first_times=_tally([answer for answer in answers if not answer.recurs]),
        strong=strong,
        boundaries=Tally(right=right, wrong=len(said) - right - silent, silent=silent),
        top1=_share_within(1, again) if again else None,
        top3=_share_within(3, again) if again else None,
        gain=(len(matched) - strong.wrong) / len(answers) if answers else None,
        minutes_at_stake=sum(answer.episode.time_to_resolution_minutes or 0 for answer in matched),
        curve=tuple(_curve(again)),
    )


def _problems(episodes: Sequence[Episode]) -> dict[str, str]:
    """Map each episode's id to an id that all the episodes of its problem share."""
    parents: dict[str, str] = {}

    def root(name: str) -> str:
        while (parent := parents.get(name, name)) != name:
            parents[name] = name = parents.get(parent, parent)
        return name

    for episode in episodes:
        if episode.recurrence_of:
            parents[root(episode.incident_id)] = root(episode.recurrence_of)
    return {episode.incident_id: root(episode.incident_id) for episode in episodes}


def _answer(question: Question, ranking: Ranking) -> _Answer:
    places = (n for n, problem in enumerate(ranking.problems) if problem.incident_id in question.earlier)
    place, recurs = next(places, None), bool(question.earlier)
    return _Answer(question.episode, question.remembered, place, recurs, ranking.verdict, ranking.boundary)


def _tally(answers: Sequence[_Answer]) -> Tally:
    spoken = [answer.place == 0 for answer in answers if answer.verdict != "no_match"]
    return Tally(right=sum(spoken), wrong=len(spoken) - sum(spoken), silent=len(answers) - len(spoken))


def _share_within(places: int, answers: Sequence[_Answer]) -> float:
    return sum(answer.place is not None and answer.place < places for answer in answers) / len(answers)


def _curve(again: Sequence[_Answer]) -> Iterator[Point]:
    points = min(max(len(again) // FEWEST_PER_POINT, 1), MOST_POINTS, len(again))
    for n in range(points):
        run = again[n * len(again) // points : (n + 1) * len(again) // points]
        yield Point(episodes=run[-1].remembered, recurrences=len(run), top3=_share_within(3, run))

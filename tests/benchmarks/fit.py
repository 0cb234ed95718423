"""Fits the weights in recall/scoring.py: `python -m tests.benchmarks.fit DATA_FOLDER [SET...]`.

A set is DATA_FOLDER/SET.jsonl, with `id`, `started_at`, `title`, `text`, `service`, `root_cause`, `fix` and
`group` on each line. Rows of one group are one problem. The same data gives the same weights.
"""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from numpy.typing import NDArray

from kairo_bot.core.episode import Action, Episode
from kairo_bot.recall import scoring
from kairo_bot.recall.analyser import Analyser
from kairo_bot.recall.backtest import questions
from kairo_bot.recall.embedder import DEFAULT_MODEL, load_embedder
from kairo_bot.recall.entries import Floats
from kairo_bot.recall.thesaurus import Thesaurus

SETS = ("cockpit", "titanium")  # labelled by people
STRONG_ON_NEW = 0.055  # The thresholds are set so that these shares of first-time failures get a strong match, or any.
MATCH_ON_NEW = 0.25
RIDGE = 0.05
STEPS = 100

_STRENGTH_SIGNALS = list(scoring.STRENGTH)
_CONFIDENCE_SIGNALS = [name for name in scoring.CONFIDENCE if name != "bias"]


class Case(NamedTuple):
    """One alert's candidates."""

    signals: dict[str, Floats]
    problems: list[int]
    right: NDArray[np.bool_]
    recurs: bool


class Outcomes(NamedTuple):
    """For each alert: its best problem's signals and a bias of 1, the right problem's rank, and whether it recurs."""

    signals: Floats
    place: Floats
    recurs: NDArray[np.bool_]


def read_set(path: Path) -> Iterator[Episode]:
    first_of_group: dict[str, str] = {}
    for row in map(json.loads, path.read_bytes().splitlines()):
        if row["group"]:
            first = first_of_group.setdefault(row["group"], row["id"])
            yield Episode(
                incident_id=row["id"],
                title=row["title"],
                started_at=row["started_at"],
                service=row["service"],
                symptoms=(row["text"],),
                root_cause=row["root_cause"],
                actions=(Action(text=row["fix"], outcome="worked"),) if row["fix"] else (),
                recurrence_of=None if first == row["id"] else first,
            )


def cases(path: Path, analyser: Analyser) -> Iterator[Case]:
    for question in questions(read_set(path), analyser):
        view = question.memory.view(question.analysed, question.at)
        if hits := view.nearest():
            right = np.array([hit.episode.incident_id in question.earlier for hit in hits])
            yield Case(view.measure(hits), [id(hit.problem) for hit in hits], right, bool(question.earlier))


def fit_strength(history: Sequence[Case]) -> Floats:
    """The weights under which a softmax over the candidates most likely picks a right one."""
    tables = [(_table(case), case.right) for case in history if case.right.any()]

    def slopes(weights: Floats) -> tuple[Floats, Floats]:
        gradient, curvature = np.zeros(len(weights)), np.zeros((len(weights), len(weights)))
        for table, right in tables:
            chances = np.exp(table @ weights)
            chances /= chances.sum()
            spread = table - chances @ table
            gradient -= chances[right] @ spread[right] / chances[right].sum()
            curvature += spread.T * chances @ spread
        return gradient, curvature

    return _minimise(slopes, len(_STRENGTH_SIGNALS))


def outcomes(history: Sequence[Case], weights: Floats) -> Outcomes:
    signals, places = [], []
    for case in history:
        judged = sum(weight * case.signals[name] for name, weight in scoring.STRENGTH_BY_JUDGEMENT.items())
        strengths = _table(case) @ weights + judged
        best: dict[int, int] = {}
        for n in np.argsort(-strengths, kind="stable").tolist():
            best.setdefault(case.problems[n], n)
        rows = list(best.values())
        own = {name: column[rows[0]] for name, column in case.signals.items()}
        own["lead"] = scoring.lead(strengths[rows].tolist())
        signals.append([*(own[name] for name in _CONFIDENCE_SIGNALS), 1])
        places.append(next(iter(np.flatnonzero(case.right[rows])), math.inf))
    return Outcomes(np.array(signals), np.array(places), np.array([case.recurs for case in history]))


def fit_confidence(seen: Outcomes) -> Floats:
    """Logistic regression on "the best problem is right", rescaled to put the two thresholds in place."""

    def slopes(weights: Floats) -> tuple[Floats, Floats]:
        chances = 1 / (1 + np.exp(-seen.signals @ weights))
        curvature = seen.signals.T * (chances * (1 - chances)) @ seen.signals
        return seen.signals.T @ (chances - (seen.place == 0)), curvature

    weights = _minimise(slopes, seen.signals.shape[1])
    low, high = np.quantile(seen.signals[~seen.recurs] @ weights, [1 - MATCH_ON_NEW, 1 - STRONG_ON_NEW])
    scale = (_log_odds(scoring.STRONG) - _log_odds(scoring.POSSIBLE)) / (high - low)
    weights *= scale
    weights[-1] += _log_odds(scoring.POSSIBLE) - scale * low
    return weights


def figures(seen: Outcomes, weights: Floats, *, adapting: bool = False) -> str:
    """`adapting` shifts each score by the first times before it, as the index does in one team's memory."""
    log_odds = seen.signals @ weights
    if adapting:
        firsts = log_odds[~seen.recurs].tolist()
        known: list[int] = [0, *np.cumsum(~seen.recurs)[:-1].tolist()]
        log_odds += [scoring.shift_for(firsts[:count][-scoring.FIRST_TIMES :]) for count in known]
    strong, spoken = log_odds >= _log_odds(scoring.STRONG), log_odds >= _log_odds(scoring.POSSIBLE)
    shares = {
        "top1": (seen.place == 0)[seen.recurs],
        "top3": (seen.place < 3)[seen.recurs],
        "strong_and_right": (strong & (seen.place == 0))[seen.recurs],
        "shown": (spoken & (seen.place < 3))[seen.recurs],
        "strong_on_new": strong[~seen.recurs],
        "quiet_on_new": ~spoken[~seen.recurs],
    }
    return " ".join(f"{name}={flags.mean():.2f}" for name, flags in shares.items())


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("sets", nargs=-1)
@click.option("--model", default=DEFAULT_MODEL, show_default=True)
def main(folder: Path, sets: Sequence[str], model: str) -> None:
    paths = [folder / f"{name}.jsonl" for name in sets or SETS]
    if missing := [path for path in paths if not path.is_file()]:
        raise click.UsageError(f"{missing[0]} does not exist")
    analyser = Analyser(load_embedder(model), Thesaurus())
    histories = {path.stem: list(cases(path, analyser)) for path in paths}
    everything = [case for history in histories.values() for case in history]
    for name, history in histories.items():
        if rest := [case for other, some in histories.items() if other != name for case in some]:
            strength, confidence = _fit(rest)
            seen = outcomes(history, strength)
            click.echo(f"# {name}, fitted without it: {figures(seen, confidence)}")
            click.echo(f"# {name}, and adapting to it: {figures(seen, confidence, adapting=True)}")
    strength, confidence = _fit(everything)
    click.echo(f"# all, fitted on all: {figures(outcomes(everything, strength), confidence)}")
    for name, signals, weights in (
        ("STRENGTH", _STRENGTH_SIGNALS, strength),
        ("CONFIDENCE", [*_CONFIDENCE_SIGNALS, "bias"], confidence),
    ):
        click.echo(f"{name} = {json.dumps(dict(zip(signals, weights.round(2).tolist(), strict=True)))}")


def _fit(history: Sequence[Case]) -> tuple[Floats, Floats]:
    strength = fit_strength(history)
    return strength, fit_confidence(outcomes(history, strength))


def _minimise(slopes: Callable[[Floats], tuple[Floats, Floats]], size: int) -> Floats:
    """Damped Newton steps from zero, with a ridge penalty."""
    weights = np.zeros(size)
    for _ in range(STEPS):
        gradient, curvature = slopes(weights)
        weights -= np.linalg.solve(curvature + RIDGE * np.eye(size), gradient + RIDGE * weights) / 2
    return weights


def _table(case: Case) -> Floats:
    return np.stack([case.signals[name] for name in _STRENGTH_SIGNALS], axis=1)


def _log_odds(chance: float) -> float:
    return math.log(chance / (1 - chance))


if __name__ == "__main__":
    main()

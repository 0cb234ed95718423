"""From signals to a problem's strength, and from the strengths to a score and a verdict."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from kairo_bot.core.brief import Verdict

# Printed by `python -m tests.benchmarks.fit`.
STRENGTH = {"rare_terms": 2.12, "meaning": 3.56, "age": -7.92, "recurrences": 0.38}
CONFIDENCE = {"lead": 2.24, "coverage": 1.78, "meaning": 1.68, "recurrences": 0.57, "bias": -4.9}

# Set by judgement: the public histories hardly have these fields.
STRENGTH_BY_JUDGEMENT = {
    "service": 0.7,
    "vendor": 0.7,
    "region": 0.2,
    "imported": -0.3,
    "accepted": 0.5,
    "doubts": -0.7,
}
CONFIDENCE_PER_DOUBT = -0.5

REPEAT = 0.95  # The score of the same rule on the same target.
STRONG = 0.75
POSSIBLE = 0.35
CLOSE = 0.75  # A problem with another cause is a rival when its strength is within this of the best.
RUNNERS_UP = 4  # The best problem's lead is measured against the mean of this many runners-up.
CHANCE = 2.0  # A chance likeness has this strength. It stands in for the runners-up that a small memory lacks.
DISPUTED = 3  # A problem is disputed when its Rejects outnumber its Accepts by this many.

# Unlinked episodes of one failure deny each other a lead, so these resemblances guarantee a strong or possible match.
VERBATIM = 0.9
RESEMBLING = 0.6
RESEMBLING_PROSE = 0.3  # This is lower, because a postmortem shares fewer words with an alert than an alert does.

STEADYING_ALERTS = 40  # The defaults weigh as much as this many judged alerts.
SHIFT_PER_SURPRISE = 3.0  # Scores would shift by this much in log-odds if every one had been wrong by 1.
LARGEST_SHIFT = 1.5

FIRST_TIMES = 200  # This many of the newest first times show how high a chance match scores in this memory.
BELOW_EVEN = 0.85  # The fitted weights score this share of first times below even odds.
STEADYING_FIRST_TIMES = 100  # The defaults weigh as much as this many first times.
LARGEST_BASELINE_SHIFT = 1.0

Signals = Mapping[str, float]


def lead(strengths: Sequence[float]) -> float:
    """How far the first problem stands out from the next few."""
    ordinary = CHANCE + sum(max(other - CHANCE, 0) for other in strengths[1 : RUNNERS_UP + 1]) / RUNNERS_UP
    return math.log1p(max(strengths[0] - ordinary, 0))


def log_odds(signals: Signals) -> float:
    return sum(weight * signals.get(name, 1) for name, weight in CONFIDENCE.items())


def resemblance(signals: Signals) -> float:
    return math.sqrt(max(signals["coverage"] * signals["meaning"], 0))


def shift_for(first_times: Sequence[float]) -> float:
    """The shift for these log-odds of chance matches: negative where they run high, and positive where low."""
    if not first_times:
        return 0
    high = sorted(first_times)[int(BELOW_EVEN * len(first_times))]
    shift = -high * len(first_times) / (len(first_times) + STEADYING_FIRST_TIMES)
    return max(-LARGEST_BASELINE_SHIFT, min(shift, LARGEST_BASELINE_SHIFT))


def score(signals: Signals, *, shift: float = 0, documented: bool = False) -> float:
    """From 0 to 1: how sure it is that the best problem is this alert's."""
    odds = log_odds(signals) + shift + CONFIDENCE_PER_DOUBT * signals["doubts"]
    floor = 0.0
    if resemblance(signals) >= VERBATIM and not signals["doubts"]:
        floor = STRONG
    elif resemblance(signals) >= (RESEMBLING_PROSE if documented else RESEMBLING):
        floor = POSSIBLE
    return max(1 / (1 + math.exp(-odds)), floor)


def verdict_of(best_score: float) -> Verdict:
    if best_score >= STRONG:
        return "strong_match"
    return "possible_match" if best_score >= POSSIBLE else "no_match"


class Calibration:
    """Makes scores bolder for a team that accepts more than they predicted, and warier for one that rejects.

    Each alert counts once, however many people judged it.
    """

    def __init__(self) -> None:
        self._clicks: Counter[tuple[str | None, float]] = Counter()
        self._surprise = 0.0

    def count(self, alert_id: str | None, right: bool, shown: float | None, sign: int) -> None:
        """Add (`sign` 1) or withdraw (-1) a judgement of a brief that had the score `shown`."""
        if shown is None or not POSSIBLE <= shown <= 1:
            return
        key = (alert_id, right - shown)
        self._clicks[key] += sign
        if self._clicks[key] == max(sign, 0):
            self._surprise += sign * key[1]
        if not self._clicks[key]:
            del self._clicks[key]

    @property
    def shift(self) -> float:
        """Log-odds to add to every score."""
        shift = SHIFT_PER_SURPRISE * self._surprise / (len(self._clicks) + STEADYING_ALERTS)
        return max(-LARGEST_SHIFT, min(shift, LARGEST_SHIFT))

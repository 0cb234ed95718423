"""What an LLM picked out of a thread or a postmortem. Only the source's own words get into an episode."""

import re
from collections.abc import Sequence

from pydantic import Field

from kairo_bot.core.actions import same_action
from kairo_bot.core.episode import MAX_ITEMS, Action, Boundary, Episode, Outcome
from kairo_bot.core.model import Reply

_LONGEST_QUOTE = 600


class Deed(Reply):
    quote: str = Field(description="The words that say what was done.")
    outcome: Outcome = "unknown"
    outcome_quote: str = Field("", description="The words that say how it went.")


class Quotations(Reply):
    """What the text says about the incident. Every string is copied from it exactly."""

    root_cause: str = Field("", description="The words that state the cause.")
    boundary: Boundary = Field("unknown", description="Whose fault that cause was.")
    actions: list[Deed] = Field([], description="What people did during the incident, in order.")
    follow_ups: list[str] = Field([], description="Lessons, and work to prevent it.")

    def quoted_from(self, sources: Sequence[str]) -> "Quotations":
        """Keep only the quotations found word for word in a source, and the outcomes and boundary that they support."""
        texts = [" ".join(source.split()) for source in sources]

        def quote(claim: str) -> str:
            """Find the claim in a source and return that text, which may differ in case, punctuation and markup."""
            if not 3 < len(claim) <= _LONGEST_QUOTE or not (words := re.findall(r"[^\W_]+", claim)):
                return ""
            pattern = re.compile(r"(?<![^\W_])" + r"[\W_]{1,8}".join(words) + r"(?![^\W_])[.!]?", re.IGNORECASE)
            exact = " ".join(claim.split())
            if any(exact in text for text in texts):
                return exact
            return next((found[0] for found in map(pattern.search, texts) if found), "")

        actions = [
            Deed(quote=done, outcome=deed.outcome, outcome_quote=result)
            if (result := quote(deed.outcome_quote))
            else Deed(quote=done)
            for deed in self.actions
            if (done := quote(deed.quote))
        ]
        cause, follow_ups = quote(self.root_cause), list(filter(None, map(quote, self.follow_ups)))
        boundary = self.boundary if cause else "unknown"
        return Quotations(root_cause=cause, boundary=boundary, actions=actions, follow_ups=follow_ups)

    def applied_to(self, episode: Episode) -> Episode:
        """Merge into the episode. The cause is replaced; a known outcome or boundary stays, as it may be a person's."""
        actions, at = list(episode.actions), 0
        for deed in self.actions:
            judged = {"outcome": deed.outcome, "result": deed.outcome_quote}
            known = next((n for n, each in enumerate(actions) if _overlap(each.text, deed.quote)), None)
            if known is None:
                actions.insert(at, Action.model_validate({"text": deed.quote, **judged}))
            elif actions[known].outcome == "unknown" != deed.outcome:
                actions[known] = actions[known].revised(**judged)
            at = at + 1 if known is None else known + 1
        follow_ups = list(episode.follow_ups)
        for new in self.follow_ups:
            follow_ups += [] if any(_overlap(each, new) for each in follow_ups) else [new]
        return episode.revised(
            root_cause=self.root_cause or episode.root_cause,
            classification=self.boundary if episode.classification == "unknown" else episode.classification,
            actions=actions[:MAX_ITEMS],
            follow_ups=follow_ups[:MAX_ITEMS],
        )


def key_of(incident_id: str) -> str:
    """The key under which a postmortem's quotations are stored, so that a second import gives the same episode."""
    return f"claims:{incident_id}"


def _overlap(a: str, b: str) -> bool:
    return a.casefold() in b.casefold() or b.casefold() in a.casefold() or same_action(a, b)

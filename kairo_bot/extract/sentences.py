"""Split a document into sentences, each with its section's role and its cues, and choose quotes from them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from kairo_bot.core.terms import word_set
from kairo_bot.extract.cues import find_cues, overlap, stems, words_of
from kairo_bot.extract.dates import leading_stamp
from kairo_bot.extract.lexicon import Cue
from kairo_bot.extract.outline import LABEL_LEVEL, UNMARKED_LEVEL, Block
from kairo_bot.extract.roles import Role, role_of

_SENTENCE_END = re.compile(
    r"(?<=[.!?\"”)]) (?:(?<=[.!?] )|(?<=[.!?]. ))"
    r"(?<!\be\.g\. )(?<!\bi\.e\. )(?<!\bvs\. )(?<!approx\. )(?<!incl\. )(?<![ap]\.m\. )"
    r"(?<!\s\d\. )(?<!^\d\. )"
    r"(?!(?:Jan|Febr)uary)(?:(?![a-z])|(?<=[a-z]{4}\. )|(?<=\? )|(?=[a-z]++[-_.][a-z]))"
)
_URL = re.compile(r" ?\(?https?://\S+")
_SPEAKER = re.compile(r"^@[\w.-]+: ")
_PLACEHOLDER = re.compile(
    r"(?i)(?:\[[^\[\]]*\]|<[^<>]*>|\{.*\}|n/?a|tb[dac]|todo|none|x+|no comments added|\W*"
    r"|(?:(?:root )?cause |fix )?(?:is )?(?:still |currently )?(?:unknown|unclear|pending|ongoing|in progress"
    r"|(?:under |pending )investigat\w+|investigating|to be (?:determined|confirmed|decided|added)"
    r"|not? (?:yet )?(?:known|determined|identified|found|fixed|resolved|fix|applicable))(?: yet)?|none yet)\.?"
)
_INSTRUCTION = re.compile(
    r"(?:Describe|Explain|Summari[sz]e|Copy this|Briefly|List (?:of things|the|any|all)|(?:Provide|Include|Write) an?"
    r"|Outline|Detail the|Fill in|These are (?:only|good)|Things that|This section|Use this|For example,$"
    r"|A (?:short|brief|quick) (?:summary|description)|\((?:i\.e|e\.g)\.)(?!\w)"
)
_DID_NOT_WORK = re.compile(r"(?i)did ?n.?t work")
_REGRETS = word_set("was were is are took takes too late slowly should would required needed")
_LOOKING_AHEAD = (Role.FOLLOW_UPS, Role.LESSONS, Role.WENT_WRONG, Role.APPENDIX)
_FROM_THE_START = (Role.SUMMARY, Role.WENT_WRONG)  # in these, an opening action is taken for the trigger
_MAIN = (Role.CAUSE, Role.FOLLOW_UPS, Role.LESSONS)
_LONGEST_VALUE = 14  # words; a longer text under a field's name is prose
_SHORTEST_CLIP = 100  # characters; a sentence clipped shorter than this says nothing
_REPEAT = 0.7  # a sentence with this share of its words already quoted adds nothing


@dataclass(slots=True, eq=False)
class Sentence:
    text: str
    role: Role
    number: int  # its position in the document
    rank: int  # its position under its heading
    block: int
    kind: str
    stamp: str  # the time of its timeline entry
    words: list[str]
    cues: dict[Cue, int]
    stems: frozenset[str]
    is_trigger: bool = False  # it tells of a change, and trouble follows

    @property
    def is_narrative(self) -> bool:
        is_prose = self.kind != "code" and (self.kind != "heading" or bool(self.stamp))
        return is_prose and bool(self.words) and not self.role.is_field and not self.text.endswith("?")

    @property
    def in_timeline(self) -> bool:
        return self.role is Role.TIMELINE or bool(self.stamp and self.role not in _LOOKING_AHEAD)

    def has(self, *cues: Cue) -> bool:
        return not self.cues.keys().isdisjoint(cues)

    def weight(self, weights: Mapping[Cue, float]) -> float:
        return sum(weights.get(cue, 0) for cue in self.cues)


def split_sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def is_placeholder(text: str) -> bool:
    """Whether the text only stands in for a missing answer, as "TBD" and "Not yet known" do."""
    return bool(_PLACEHOLDER.fullmatch(text))


def read_sentences(blocks: list[Block]) -> list[Sentence]:
    sentences: list[Sentence] = []
    rank, stamp, heading, title = 0, "", "", _title(blocks)
    for position, (block, role) in enumerate(_with_roles(blocks, title)):
        own_stamp, text = ("", block.text) if role.is_field or block is title else _split_stamp(block, role)
        if block.kind == "heading":
            rank, stamp, heading = 0, own_stamp, block.text
            if block.role is not Role.NONE and not own_stamp:
                continue
        elif own_stamp and not text:
            stamp = own_stamp
        kind = "item" if own_stamp and block.kind == "code" else block.kind
        for part in [text] if role.is_field or kind == "code" else split_sentences(_URL.sub("", text)):
            if (is_placeholder(part) and (part or not own_stamp)) or _INSTRUCTION.match(part):
                continue
            words = words_of(part)
            place = (len(sentences), rank, position, kind, own_stamp or stamp)
            sentence = Sentence(part, role, *place, words, find_cues(words), stems(words))
            if role is Role.LESSONS and _DID_NOT_WORK.search(heading) and _is_attempt(sentence):
                sentence.role = Role.DEAD_ENDS
            sentences.append(sentence)
            rank += kind not in ("heading", "code")
    _mark_triggers([s for s in sentences if s.is_narrative])
    return sentences


def _is_attempt(sentence: Sentence) -> bool:
    """Under "What didn't work", tell an attempt ("Restarting Redis") from a regret ("Restarting took too long")."""
    verb = int(sentence.words[:1] == ["we"])
    is_deed = any(sentence.cues.get(cue) == verb for cue in (Cue.REMEDY, Cue.CHECK))
    return is_deed and _REGRETS.isdisjoint(sentence.words)


def _mark_triggers(told: list[Sentence]) -> None:
    """Mark the changes that set off the incident. They are worded like fixes, so the context has to decide."""
    timeline = [s for s in told if s.in_timeline and s.stamp] or [s for s in told if s.in_timeline]
    onset = next((s for s in timeline if s.has(Cue.TROUBLE, Cue.FOUND, Cue.CHECK, Cue.PROCESS)), None)
    for before, sentence, following in zip([None, *told], told, [*told[1:], None], strict=False):
        if not sentence.has(Cue.REMEDY, Cue.DEED, Cue.CHANGE) or sentence.has(Cue.FIXED, Cue.RECOVERED):
            continue
        if sentence.in_timeline:
            is_early = sentence.block <= onset.block if onset else sentence is timeline[0]
            sentence.is_trigger = is_early and sentence is not timeline[-1]
        elif sentence.rank == 0 and sentence.role in _FROM_THE_START and following:
            sentence.is_trigger = following.role is sentence.role
        elif before and before.is_trigger and before.block == sentence.block and "also" in sentence.words:
            sentence.is_trigger = True
        elif following and following.role is sentence.role:
            sentence.is_trigger = _is_effect(following, sentence)


def _is_effect(sentence: Sentence, change: Sentence) -> bool:
    if sentence.has(Cue.FIXED, Cue.RECOVERED, Cue.DEED):
        return False
    if sentence.has(Cue.BECAUSE):
        return True
    return sentence.block == change.block and change.role is not Role.FIX and sentence.has(Cue.FAULT, Cue.TROUBLE)


def _split_stamp(block: Block, role: Role) -> tuple[str, str]:
    """Split a timeline entry into its time and its text. In prose, "On 3 May, the site went down" stays whole."""
    stamp = leading_stamp(block.text)
    if block.kind == "code" and (role is not Role.TIMELINE or stamp.count(":") != 1):  # logs have seconds
        return "", block.text
    is_prose = block.text.startswith(("On ", "At ", "Around ")) or (
        block.kind == "paragraph" and block.text[len(stamp) :].startswith((" was ", " began ", " started "))
    )
    if not stamp or (is_prose and role is not Role.TIMELINE):
        return "", block.text
    return stamp, _SPEAKER.sub("", block.text[len(stamp) :].lstrip(" -–—:,|])>."))


def _with_roles(blocks: list[Block], title: Block | None) -> Iterator[tuple[Block, Role]]:
    """Each block with the role of the nearest heading above it that has one."""
    sections: list[tuple[int, Role]] = [(0, Role.NONE)]
    label = None  # a role that holds for one block only
    for block in blocks:
        if block.kind != "heading":
            yield block, _value_role(label, block.text) or sections[-1][1]
            label = None
            continue
        is_aside = block.level == LABEL_LEVEL and sections[-1][1] is Role.TIMELINE and block.is_inline
        label = block.role if block.role.is_field or (is_aside and block.role not in _MAIN) else None
        if not label or block.level < UNMARKED_LEVEL:
            _enter(sections, block.level, Role.NONE if label or block is title else block.role)
        yield block, label or sections[-1][1]


def _title(blocks: list[Block]) -> Block | None:
    """Find the heading that is the title. One such as "Slow recovery" must not give its role to the sections."""
    headings = [b for b in blocks if b.kind == "heading" and b.level < UNMARKED_LEVEL]
    if not headings:
        return None
    first, *rest = headings
    is_alone = bool(rest) and all(other.level > first.level for other in rest)
    is_entry = leading_stamp(first.text) == first.text
    return first if is_alone or not (is_entry or role_of(first.text, marked=False) is not Role.NONE) else None


def _value_role(label: Role | None, text: str) -> Role | None:
    length = len(text.split())
    if label is Role.END and length > 5 and not leading_stamp(text):  # "Resolved: we rolled back"
        return Role.FIX
    is_prose = label and label.is_field and label not in (Role.TITLE, Role.START) and length > _LONGEST_VALUE
    return None if is_prose else label


def _enter(sections: list[tuple[int, Role]], level: int, role: Role) -> None:
    while sections[-1][0] >= level:
        sections.pop()
    outer_level, outer = sections[-1]
    # "Detection" or "Mitigation" under "Action items" is a kind of action item.
    is_kind = level == LABEL_LEVEL or role in (Role.DETECTION, Role.RESPONSE, Role.REMEDIATION, Role.IMPACT)
    inherited = outer is Role.FOLLOW_UPS and outer_level < UNMARKED_LEVEL and is_kind
    sections.append((level, outer if role is Role.NONE or inherited else role))


def clip_words(text: str, limit: int) -> str:
    """Shorten the text at a word boundary. `core.model.clip` may cut a word in half, which a quote must not."""
    return text if len(text) <= limit else text[:limit].rsplit(" ", 1)[0][: limit - 1].rstrip(",;:") + "…"


def fill(ranked: Iterable[tuple[Sentence, str]], budget: int, most: int) -> list[tuple[Sentence, str]]:
    """The best quotes that fit the budget and do not repeat each other, in the document's order."""
    chosen: list[tuple[Sentence, str]] = []
    said: frozenset[str] = frozenset()
    for sentence, quote in ranked:
        may_clip = len(chosen) < 2 and budget >= _SHORTEST_CLIP
        if overlap(sentence.stems, said) >= _REPEAT or (len(quote) > budget and not may_clip):
            continue
        chosen.append((sentence, clip_words(quote, budget)))
        said |= sentence.stems
        budget -= len(chosen[-1][1]) + 1
        if len(chosen) == most:
            break
    return sorted(chosen, key=lambda pair: pair[0].number)

import json
from pathlib import Path
from typing import get_args

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kairo_bot.core.episode import Action, Episode, Outcome, Review
from kairo_bot.core.errors import InvalidInput
from kairo_bot.importing import read_file, to_markdown

SAMPLES = read_file(Path(__file__).parents[2] / "seeds" / "samples.yaml")

MARKUP = ["\n", "\n\n", " ", "\t", "\\", "<br>", "## Actions", "# ", "- ", "1. ", "---", "**Failed:** ", "](", "no"]
texts = (
    st.lists(st.sampled_from([*MARKUP, "Result: ", "0.5", "\u2028"]) | st.text(max_size=5), max_size=8)
    .map("".join)
    .filter(lambda text: any(map(str.isalnum, text)))
)
maybe = st.none() | texts
episodes = st.builds(
    Episode,
    title=texts,
    started_at=st.none() | st.sampled_from([sample.started_at for sample in SAMPLES]),
    symptoms=st.lists(texts, max_size=2),
    actions=st.lists(
        st.builds(Action, text=texts, outcome=st.sampled_from(get_args(Outcome)), result=maybe, conditions=maybe),
        max_size=2,
    ),
    follow_ups=st.lists(texts, max_size=2),
    time_to_resolution_minutes=st.none() | st.integers(0, 999) | st.floats(0, 999),
    confidence=maybe | st.floats(0, 1),
    review=st.sampled_from(get_args(Review)),
    **dict.fromkeys(("service", "root_cause", "customer_impact", "full_text", "source"), maybe),
    private_to=st.sampled_from([None, "G0123"]),
)
reusing_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])


@reusing_files
@given(episodes, st.booleans())
def test_an_export_comes_back_unchanged(read, episode, short):
    assert read("a.jsonl", episode.model_dump_json(exclude_none=short) + "\n") == [episode]


@reusing_files
@given(episodes)
def test_markdown_comes_back_unchanged(read, episode):
    assert read("a.md", to_markdown(episode)) == [episode]


def test_an_edit_of_the_markdown_is_picked_up(read):
    original = next(sample for sample in SAMPLES if sample.service == "orders-api")
    text = to_markdown(original).replace("40 to 10", "40 to 5").replace("**Harmful:**", "**failed**:")
    [edited] = read("a.md", text + "- Load test\n  the pool\n\n## Notes\n\nSee the graphs.\n")
    assert (edited.incident_id, edited.root_cause) == (original.incident_id, "A deploy cut db.pool.max from 40 to 5")
    assert [action.outcome for action in edited.actions] == ["failed", "failed", "worked"]
    assert edited.follow_ups[-1] == "Load test the pool"
    assert "See the graphs." in edited.full_text


def test_text_in_markdown_is_no_html_or_link():
    assert "\\<img src=x> [a]\\(b)" in to_markdown(Episode(title="<img src=x> [a](b)"))


@pytest.mark.parametrize("shape", [lambda r: r, lambda r: [r], lambda r: {"incidents": [r]}])
@pytest.mark.parametrize("name", ["a.json", "a.yaml"])
def test_records_that_state_no_review_are_imports(read, name, shape):
    [episode] = read(name, json.dumps(shape({"title": "Down"})))
    assert (episode.title, episode.review) == ("Down", "imported")


def test_yaml_keeps_what_was_typed(read):
    typed = "title: no\nincident_id: 0123\nstarted_at: 4 March 2026\nactions: [{text: 1.10, outcome: Worked}]"
    [episode] = read("a.yml", typed)
    assert (episode.title, episode.incident_id, episode.started_at.month) == ("no", "0123", 3)
    assert episode.actions == (Action(text="1.10", outcome="worked"),)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"title": "A"}\n{"title": "B", "root_cuase": "x"}', "record 2: root_cuase"),
        ('{"title": "A"}\n{"title": ', "line 2: not valid JSON"),
        ("[1]", "record 1: expected an object"),
    ],
)
def test_a_bad_record_is_named(read, content, message):
    with pytest.raises(InvalidInput, match=message):
        read("a.jsonl", content)


def test_samples_are_marked_and_repeat_only_earlier_samples():
    started = {sample.incident_id: sample.started_at for sample in SAMPLES}
    repeats = [sample for sample in SAMPLES if sample.recurrence_of]
    assert len(started) == len(SAMPLES)
    assert all(sample.sample and sample.review == "confirmed" for sample in SAMPLES)
    assert repeats
    assert all(started[sample.recurrence_of] < sample.started_at for sample in repeats)

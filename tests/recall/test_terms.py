import pytest
from hypothesis import given
from hypothesis import strategies as st

from kairo_bot.core.errors import Unavailable
from kairo_bot.core.terms import terms_of
from kairo_bot.recall.embedder import load_embedder
from kairo_bot.recall.excerpts import LONGEST_LINE, LONGEST_REPORT, passages, telling_lines
from kairo_bot.recall.thesaurus import Thesaurus


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("failed at 2026-03-01T04:05:06Z", "failed at 2027-11-30T23:00:01.5Z"),
        ("pod api-7d9f8b6c5d-x2k4q died", "pod api-5b6c7d8f9g-zzw2m died"),
        ("request 123e4567-e89b-12d3-a456-426614174000", "request 00000000-aaaa-bbbb-cccc-426614174999"),
        ("p99 6.2s, 97% of 512MiB", "p99 800ms, 12.5% of 2GiB"),
        ("commit a3fa706c", "commit 5e177a1d"),
        ("queries stopped", "Query stops"),
        ("ＯＲＡ－１２８３９", "ora-12839"),
    ],
)
def test_what_varies_between_firings_is_ignored(first, second):
    assert terms_of(first) == terms_of(second)


@pytest.mark.parametrize(
    ("first", "second"),
    [("HTTP 502", "HTTP 504"), ("ORA-12839", "ORA-01555"), ("db-1", "db-2"), ("0xC0000005", "0x80070005")],
)
def test_what_tells_failures_apart_is_kept(first, second):
    assert terms_of(first) != terms_of(second)


def test_an_identifier_counts_whole_and_in_parts():
    assert terms_of("dim_plant_region HTTPTimeout") == (
        ["dim", "plant", "region", "http", "timeout"],
        ["dim_plant_region", "httptimeout"],
    )


@pytest.mark.parametrize("text", ["HTTP 504", "requests timed out", "DeadlineExceeded", "请求超时了"])
def test_the_thesaurus_knows_codes_phrases_and_other_languages(text):
    assert set(Thesaurus().concepts(terms_of(text).words)) == {"~timeout"}


@given(st.text(), st.integers(1, 300))
def test_telling_lines_are_bounded_quotations(piece, times):
    text = "".join(f"{piece}{chr(0x4E00 + n)}" for n in range(times))
    lines = telling_lines(text)
    assert all(line in text for line in lines)
    assert 0 < sum(map(len, lines)) < LONGEST_REPORT + 2 * LONGEST_LINE


def test_passages_lose_no_word_even_of_one_long_line():
    words = [f"word{n}" for n in range(2000)]
    pages = passages(" ".join(words))
    assert len(pages) > 1
    assert " ".join(line for page in pages for line in page).split() == words


def test_the_model_gives_no_vector_for_a_script_it_cannot_spell(sentence_model):
    assert sentence_model.embed("支付网关连接池耗尽", 40) is None
    assert sentence_model.embed("pool exhausted", 40).shape == (384,)


@pytest.mark.parametrize("files", [[], ["tokenizer.json", "model.onnx"]])
def test_a_folder_without_a_usable_model_names_the_fix(tmp_path, files):
    for name in files:
        (tmp_path / name).write_text("rubbish")
    with pytest.raises(Unavailable, match=r"folder that holds tokenizer\.json"):
        load_embedder(str(tmp_path))

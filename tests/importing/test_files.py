import io
import zipfile

import pytest

from kairo_bot.core.errors import InvalidInput
from kairo_bot.importing import MAX_DOCUMENT_BYTES, MAX_EXPORT_BYTES, find_files, read_file
from kairo_bot.importing.content import MAX_UNZIPPED

ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


def test_a_folder_is_walked_in_order_without_its_assets_and_hidden_files(tmp_path):
    for name in ("b.md", "a", "2025/c.pdf", "graph.PNG", "~$b.docx", ".DS_Store", ".git/HEAD", "b.md~"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [path.name for path in find_files([tmp_path])] == ["a", "b.md", "c.pdf"]


@pytest.mark.parametrize(("name", "limit"), [("a.md", MAX_DOCUMENT_BYTES), ("a.jsonl", MAX_EXPORT_BYTES)])
def test_a_file_past_the_size_limit_is_refused(tmp_path, name, limit):
    with (tmp_path / name).open("wb") as file:
        file.truncate(limit + 1)
    with pytest.raises(InvalidInput, match="larger than the limit"):
        read_file(tmp_path / name)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InvalidInput, match="cannot be read"):
        read_file(tmp_path / "a.md")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("aliases.yaml", ALIASES, "alias"),
        ("circle.yaml", "&a [*a]", "alias"),
        ("deep.yaml", "[" * 100_000, "nest"),
        ("deep.json", "[" * 100_000, "nested"),
        ("deep.html", "<div>" * 100_000, "nested"),
        ("code.yaml", "title: !!python/name:os.getcwd", "not valid YAML"),
        ("long.md", "word " * 250_000, "longer than the limit"),
        ("program", b"\x7fELF" + bytes(100), "not a text file"),
        ("a.pdf", "text", "not a readable PDF"),
        ("a.docx", "text", "not a readable Word"),
        ("a.xlsx", "text", "not a readable Excel"),
        ("a.doc", "text", "save it as .docx"),
    ],
    ids=lambda value: value[:14] if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(read, name, content, message):
    with pytest.raises(InvalidInput, match=message):
        read(name, content)


def test_a_zip_bomb_is_refused(read):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr("word/document.xml", "x")
        archive.infolist()[0].file_size = MAX_UNZIPPED + 1
    with pytest.raises(InvalidInput, match="unpacks to more"):
        read("a.docx", saved.getvalue())

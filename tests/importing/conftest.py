import pytest

from kairo_bot.importing import read_file


@pytest.fixture
def read(tmp_path):
    """Save the content under a name, and read that file."""

    def save_and_read(name, content, column_map=None):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path, column_map or {})

    return save_and_read

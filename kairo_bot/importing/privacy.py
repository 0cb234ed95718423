"""Whether a row or a postmortem is marked as not for everyone."""

from collections.abc import Mapping

from kairo_bot.core.errors import InvalidInput
from kairo_bot.importing.cells import is_empty, text_of

# Trackers let each team name its own levels, so any other value counts as private.
_OPEN = {"public", "open", "internal", "everyone", "all", "company", "organization", "false", "no", "n", "0"}


def is_left_out(row: Mapping[str, object], columns: Mapping[str, list[str]]) -> bool:
    """Whether to skip a private row. If it names no channel and --map makes no choice, raise InvalidInput."""

    def marks(field: str) -> list[str]:
        values = {name: text_of(row.get(name)).lower() for name in columns.get(field, ())}
        return [name.strip() for name, value in values.items() if not is_empty(value) and value not in _OPEN]

    if marks("private_to"):
        return False
    if marks("skip_private"):
        return True
    if marked := marks("visibility"):
        raise InvalidInput(
            f'the incident is private; leave it out with --map "{marked[0]}=skip_private", '
            f'share it with --map "{marked[0]}=ignore", or give it a channel\'s id in private_to'
        )
    return False

"""Walk a JSON body whose fields may be missing or of any type."""

import json
from dataclasses import dataclass
from typing import Any

from kairo_bot.core.errors import InvalidInput

MAX_BYTES = 4 * 2**20
MAX_ITEMS = 200


def json_object(document: str | bytes) -> dict[str, Any]:
    if len(document) > MAX_BYTES:
        raise InvalidInput(f"body: must be at most {MAX_BYTES:,} bytes")
    try:
        value = json.loads(document)
    except json.JSONDecodeError as error:
        raise InvalidInput(f"body: not valid JSON at line {error.lineno}, column {error.colno}") from None
    except UnicodeDecodeError:
        raise InvalidInput("body: must be encoded as UTF-8") from None
    except (RecursionError, ValueError):
        raise InvalidInput("body: nested too deeply, or holds too long a number") from None
    if not isinstance(value, dict):
        raise InvalidInput("body: must be a JSON object")
    return value


@dataclass(frozen=True)
class Field:
    """A value in a JSON body, with its path. It reads as empty when it is missing or of another type."""

    value: Any
    path: str = ""

    def __getitem__(self, key: str) -> "Field":
        value = self.value.get(key) if isinstance(self.value, dict) else None
        return Field(value, f"{self.path}.{key}".lstrip("."))

    def __bool__(self) -> bool:
        return bool(self.value)

    def __str__(self) -> str:
        return str(self.value).strip() if isinstance(self.value, str | int | float) else ""

    def required(self) -> str:
        if not (text := str(self)):
            raise InvalidInput(f"{self.path}: must be text that is not empty")
        return text

    def each(self) -> list["Field"]:
        items = self.value[:MAX_ITEMS] if isinstance(self.value, list) else []
        return [Field(item, f"{self.path}.{index}") for index, item in enumerate(items)]

    def pairs(self) -> dict[str, str]:
        pairs = self.value.items() if isinstance(self.value, dict) else ()
        return {name: text for name, value in pairs if (text := str(Field(value)))}

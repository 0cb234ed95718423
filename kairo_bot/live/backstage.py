"""Services from Backstage's `catalog-info.yaml` files."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from kairo_bot.core.errors import InvalidInput, describe
from kairo_bot.core.live import Service
from kairo_bot.importing import find_files
from kairo_bot.importing.content import decode, load_yaml

_KINDS = ("component", "resource")


def read_catalogue(paths: Iterable[Path]) -> tuple[dict[str, Service], list[str]]:
    """The services, and why each file that could not be read was skipped."""
    entities, skipped = [], []
    for file in (file for path in paths for file in _files(path)):
        try:
            entities += list(_entities(file))
        except InvalidInput as error:
            skipped.append(str(error))
    needs: dict[str, list[str]] = {name: _names(spec.get("dependsOn")) for name, spec, _ in entities}
    providers = {api: name for name, spec, _ in entities for api in _names(spec.get("providesApis"))}
    for name, spec, _ in entities:
        needs[name] += [providers[api] for api in _names(spec.get("consumesApis")) if api in providers]
        for dependant in _names(spec.get("dependencyOf")):
            needs.setdefault(dependant, []).append(name)
    try:
        return {
            name: Service(
                owner=next(iter(_names(spec.get("owner"))), None),
                depends_on=tuple(dict.fromkeys(needs[name])),
                vendors=_listed(notes.get("kairo/vendors")),
                aliases=_listed(notes.get("kairo/aliases")),
            )
            for name, spec, notes in entities
        }, skipped
    except ValidationError as error:
        raise InvalidInput(describe(error)) from None


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return [file for file in find_files([path]) if file.name.lower() in ("catalog-info.yaml", "catalog-info.yml")]


def _entities(file: Path) -> Iterator[tuple[str, dict[str, Any], dict[str, Any]]]:
    try:
        for entity in load_yaml(decode(file.read_bytes())):
            if str(entity.get("kind")).lower() in _KINDS:
                about = entity["metadata"]
                yield str(about["name"]), dict(entity.get("spec") or {}), dict(about.get("annotations") or {})
    except (InvalidInput, OSError) as error:
        raise InvalidInput(f"{file}: {getattr(error, 'strerror', error)}") from None
    except (AttributeError, LookupError, TypeError, ValueError):
        raise InvalidInput(f"{file}: each entity needs a kind, a metadata.name and a spec that is a mapping") from None


def _names(references: Any) -> list[str]:
    """`component:default/orders-api` names `orders-api`."""
    listed = references if isinstance(references, list) else [references]
    return [re.split("[:/]", str(each))[-1] for each in listed if each]


def _listed(text: Any) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, str(text or "").split(","))))

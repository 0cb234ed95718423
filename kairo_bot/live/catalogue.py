"""The service catalogue: who owns what, and what depends on what."""

import re
from collections.abc import Iterable, Mapping

from kairo_bot.core.episode import NO_VENDOR, Episode
from kairo_bot.core.live import Service

_NAME = re.compile(r"\w+(?:[.-]\w+)*")
_SEARCHED = 500  # Only this many characters are searched, because an alert names its service near the top.


def names_in(text: str) -> list[str]:
    """The words that could be a service's name, in order."""
    return list(dict.fromkeys(_NAME.findall(text[:_SEARCHED].casefold())))


class Catalogue:
    """Names are compared without case. One that is not listed is a service with no relations."""

    def __init__(self, services: Mapping[str, Service]) -> None:
        self.services = {name.casefold(): service for name, service in services.items()}
        self._canonical = {alias.casefold(): name for name, each in self.services.items() for alias in each.aliases}
        self._canonical |= {name: name for name in self.services}
        self._dependants: dict[str, list[str]] = {}
        for name in self.services:
            for dependency in self.dependencies(name):
                self._dependants.setdefault(dependency, []).append(name)

    def knows(self, name: str) -> bool:
        return name.casefold() in self._canonical

    def canonical(self, name: str) -> str:
        return self._canonical.get(name.casefold(), name.casefold())

    def get(self, name: str) -> Service:
        return self.services.get(self.canonical(name)) or Service()

    def with_aliases(self, names: Iterable[str]) -> list[str]:
        return [each.casefold() for name in names for each in (self.canonical(name), *self.get(name).aliases)]

    def dependencies(self, name: str) -> list[str]:
        return [
            self.canonical(each) for each in self.get(name).depends_on if self.canonical(each) != self.canonical(name)
        ]

    def dependants(self, name: str) -> list[str]:
        return self._dependants.get(self.canonical(name), [])

    def proposals(self, episodes: Iterable[Episode]) -> dict[tuple[str, str, str], list[str]]:
        """Map each (service, field, other) that the catalogue lacks to the confirmed episodes that show it."""
        found: dict[tuple[str, str, str], list[str]] = {}
        for episode in episodes:
            if episode.review != "confirmed" or episode.private_to or not episode.service:
                continue
            name, cause = self.canonical(episode.service), names_in(episode.root_cause or "")
            involved = {*map(self.canonical, episode.other_services), *map(self.canonical, filter(self.knows, cause))}
            related = {name, *self.dependencies(name), *self.dependants(name)}
            missing = [("depends_on", other) for other in sorted(involved - related)]
            listed = {vendor.casefold() for vendor in (NO_VENDOR, *self.get(name).vendors)}
            if episode.vendor and episode.vendor.casefold() not in listed:
                missing.append(("vendors", episode.vendor))
            for field, other in missing:
                found.setdefault((name, field, other), []).append(episode.incident_id)
        return found

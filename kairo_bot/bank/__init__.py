"""The team's memory bank in Hindsight. Import `client` only when one is configured: it is slow to load."""

from kairo_bot.core.errors import Unavailable


class BankFailed(Unavailable):
    """HTTP 500, which may be the fault of one document."""

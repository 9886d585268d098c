"""Stand-ins for storage, the card gateway and the clock."""

from copy import deepcopy
from dataclasses import dataclass, field
from datetime import datetime
from typing import Generic, TypeVar

from frontdesk.common import PaymentFailed

T = TypeVar("T")


class MemoryStore(Generic[T]):
    def __init__(self) -> None:
        self._rows: dict[str, T] = {}

    def get(self, key: str) -> T:
        return deepcopy(self._rows[key])

    def put(self, key: str, record: T) -> None:
        self._rows[key] = deepcopy(record)

    def all(self) -> list[T]:
        return deepcopy(list(self._rows.values()))


@dataclass
class Till:
    declining: bool = False
    charges: list[tuple[str, int]] = field(default_factory=list)
    refunds: list[tuple[str, int]] = field(default_factory=list)

    def charge(self, patron_id: str, cents: int) -> None:
        if self.declining:
            raise PaymentFailed("declined")
        self.charges.append((patron_id, cents))

    def refund(self, patron_id: str, cents: int) -> None:
        self.refunds.append((patron_id, cents))


@dataclass
class WallClock:
    time: datetime = datetime(2026, 3, 3, 9)

    def now(self) -> datetime:
        return self.time

"""Pieces that every other module uses."""

from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from typing import Protocol, TypeVar

T = TypeVar("T")


class Refused(Exception):
    """Museum policy does not allow the request."""


class NotAuthorized(Refused):
    """Somebody else could do this, but not the caller."""


class PaymentFailed(Exception):
    """The gateway did not move the money."""


class Role(Enum):
    ASSOCIATE = auto()
    FLOOR_MANAGER = auto()
    EVENTS_MANAGER = auto()
    DEPUTY_DIRECTOR = auto()


@dataclass(frozen=True)
class Staff:
    id: str
    role: Role


def percent(cents: int, rate: int) -> int:
    """Take a whole-number percentage of an amount."""
    return (cents * rate + 50) // 100


class Store(Protocol[T]):
    def get(self, key: str) -> T:
        """Return the record, or raise KeyError."""

    def put(self, key: str, record: T) -> None: ...

    def all(self) -> list[T]: ...


class Gateway(Protocol):
    """Both calls raise PaymentFailed if the money does not move."""

    def charge(self, patron_id: str, cents: int) -> None: ...

    def refund(self, patron_id: str, cents: int) -> None: ...


class Clock(Protocol):
    def now(self) -> datetime: ...

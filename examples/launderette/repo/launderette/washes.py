"""What a wash costs, and what a machine takes."""

from decimal import Decimal
from enum import Enum, auto

MAX_LOAD_KG = 14


class MachineSize(Enum):
    COMPACT = auto()
    FAMILY = auto()
    DUVET = auto()


PRICES = {
    MachineSize.COMPACT: Decimal("3.50"),
    MachineSize.FAMILY: Decimal("5.25"),
    MachineSize.DUVET: Decimal("8.00"),
}


def wash_price(size: MachineSize) -> Decimal:
    return PRICES[size]


def check_load(weight_kg: int) -> None:
    if weight_kg >= MAX_LOAD_KG:
        raise ValueError("the load is too heavy")

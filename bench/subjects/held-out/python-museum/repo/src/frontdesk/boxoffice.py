"""Timed-entry orders, from sale to the gallery door."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto

from frontdesk.admissions import Visitor, is_entry_slot, order_total
from frontdesk.common import Clock, Gateway, NotAuthorized, Refused, Role, Staff, Store

SALES_HORIZON = timedelta(days=90)
EARLY_ENTRY = timedelta(minutes=10)
LATE_ENTRY = timedelta(minutes=45)
REFUND_NOTICE = timedelta(hours=24)


class OrderStatus(Enum):
    VALID = auto()
    SCANNED = auto()
    REFUNDED = auto()


@dataclass
class Order:
    id: str
    patron_id: str
    slot: datetime
    visitors: tuple[Visitor, ...]
    paid: int
    status: OrderStatus = OrderStatus.VALID
    exchanged: bool = False


@dataclass
class BoxOffice:
    orders: Store[Order]
    gateway: Gateway
    clock: Clock
    capacity: int = 120

    def places_left(self, slot: datetime) -> int:
        holding = [o for o in self.orders.all() if o.slot == slot and o.status is not OrderStatus.REFUNDED]
        return self.capacity - sum(len(o.visitors) for o in holding)

    def sell(self, patron_id: str, slot: datetime, visitors: Sequence[Visitor]) -> Order:
        if not any(v.age >= 14 for v in visitors):
            raise Refused("an order needs a visitor aged 14 or over")
        self._check_slot(slot, len(visitors))
        total = order_total(visitors, slot)
        if total:
            self.gateway.charge(patron_id, total)
        order = Order(f"T{len(self.orders.all()) + 1:06d}", patron_id, slot, tuple(visitors), total)
        self.orders.put(order.id, order)
        return order

    def exchange(self, order_id: str, slot: datetime) -> Order:
        order = self._unused(order_id)
        if order.exchanged or slot == order.slot or self.clock.now() >= order.slot:
            raise Refused("this order cannot be exchanged")
        self._check_slot(slot, len(order.visitors))
        extra = order_total(order.visitors, slot) - order.paid
        if extra > 0:
            self.gateway.charge(order.patron_id, extra)
            order.paid += extra
        order.slot = slot
        order.exchanged = True
        self.orders.put(order.id, order)
        return order

    def refund(self, order_id: str, staff: Staff) -> int:
        order = self._unused(order_id)
        if order.slot - self.clock.now() < REFUND_NOTICE and staff.role is not Role.FLOOR_MANAGER:
            raise NotAuthorized("a late refund needs a floor manager")
        if order.paid:
            self.gateway.refund(order.patron_id, order.paid)
        order.status = OrderStatus.REFUNDED
        self.orders.put(order.id, order)
        return order.paid

    def scan(self, order_id: str) -> int:
        """Admit an order and return the number of people to let through."""
        order = self._unused(order_id)
        if not order.slot - EARLY_ENTRY <= self.clock.now() <= order.slot + LATE_ENTRY:
            raise Refused("outside the entry window")
        order.status = OrderStatus.SCANNED
        self.orders.put(order.id, order)
        return len(order.visitors)

    def _unused(self, order_id: str) -> Order:
        order = self.orders.get(order_id)
        if order.status is not OrderStatus.VALID:
            raise Refused(f"order is already {order.status.name.lower()}")
        return order

    def _check_slot(self, slot: datetime, people: int) -> None:
        now = self.clock.now()
        if not is_entry_slot(slot) or slot < now or slot.date() - now.date() > SALES_HORIZON:
            raise Refused("slot is not on sale")
        if people > self.places_left(slot):
            raise Refused("not enough places left")

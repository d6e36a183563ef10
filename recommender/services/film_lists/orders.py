"""Bringing one order of films to bear on another."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)


def rearranged(current: Sequence[Item], wanted: Sequence[Item], movable: Collection[Item]) -> list[Item]:
    """The `movable` items trade places until they are in the `wanted` order. The others stay put."""
    moving = [item for item in wanted if item in movable]
    is_moving, in_turn = set(moving), iter(moving)
    return [next(in_turn) if item in is_moving else item for item in current]


def with_newcomers(current: Sequence[Item], wanted: Sequence[Item]) -> list[Item]:
    """Add what only `wanted` has, each after the item that it follows there."""
    known = set(current)
    first_known = next((item for item in wanted if item in known), None)
    if first_known is None:
        return [*current, *wanted]
    followers = defaultdict[Item | None, list[Item]](list)
    last_known = None
    for item in wanted:
        if item in known:
            last_known = item
        else:
            followers[last_known].append(item)
    order = []
    for item in current:
        if item == first_known:
            order += followers[None]
        order += [item, *followers.get(item, ())]
    return order


def combined(orders: Sequence[Sequence[Item]]) -> list[Item]:
    """Every item once. Where the orders disagree, the last one counts."""
    so_far: list[Item] = []
    for order in orders:
        distinct = list(dict.fromkeys(order))
        so_far = with_newcomers(rearranged(so_far, distinct, set(so_far)), distinct)
    return so_far

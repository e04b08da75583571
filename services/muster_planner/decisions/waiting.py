"""The claims that wait, in lines of equal ones, so that a sweep of thousands costs a pass no more than one job."""

from typing import TypeAlias

from sortedcontainers import SortedList

from muster.proto.claims_pb2 import Claim
from muster_planner.decisions.records import terms_of

# The order and the id of each claim, oldest first.
Line: TypeAlias = "SortedList[tuple[int, str]]"
# By what their claims ask for.
Lines = dict[bytes, Line]


class Queues:
    def __init__(self) -> None:
        self.in_bookings: dict[str, Lines] = {}
        # By plan and user.
        self.outside: dict[tuple[str, str], Lines] = {}

    def __bool__(self) -> bool:
        return bool(self.in_bookings or self.outside)

    def add(self, claim: Claim) -> None:
        if claim.booking:
            lines = self.in_bookings.setdefault(claim.booking, {})
        else:
            lines = self.outside.setdefault((claim.plan, claim.user), {})
        if (terms := terms_of(claim.request)) not in lines:
            lines[terms] = SortedList()
        lines[terms].add((claim.order, claim.id))

    def remove(self, claim: Claim) -> None:
        lines = self.in_bookings[claim.booking] if claim.booking else self.outside[claim.plan, claim.user]
        terms = terms_of(claim.request)
        lines[terms].remove((claim.order, claim.id))
        if not lines[terms]:
            del lines[terms]
        if not lines and claim.booking:
            del self.in_bookings[claim.booking]
        elif not lines:
            del self.outside[claim.plan, claim.user]

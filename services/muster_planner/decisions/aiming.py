"""Chooses where in its window a booking goes in a pool, so as to leave the most for those that come later.

A lone gang goes where the load is least. Other stages are packed towards the end of the window that is less wanted.
"""

from collections.abc import Sequence

from muster.proto.reservations_pb2 import ALL, ANY, ORDER
from muster_planner.decisions.timeline import Timeline
from muster_planner.decisions.waves import Waves


def aim(stages: Sequence[Waves], demand: Timeline) -> None:
    booking = stages[0].booking
    start, end = booking.arrival, booking.deadline
    if booking.interpreter in (ALL, ANY):
        for waves in stages:
            if waves.need.gangs == 1:
                waves.seeks_calm = waves.is_possible
            else:
                waves.is_late = demand.at(end - waves.duration // 2 - 1) < demand.at(start + waves.duration // 2)
        return
    # What each stage gains by running at the end of the window instead of its start.
    slack, time, gains = end - start - sum([waves.duration for waves in stages]), start, []
    for waves in stages:
        middle, time = time + waves.duration // 2, time + waves.duration
        gains.append((demand.at(middle) - demand.at(middle + slack)) * waves.need.work)
    splits = range(len(stages), -1, -1) if booking.interpreter == ORDER else (len(stages), 0)
    for waves in stages[max(splits, key=lambda split: sum(gains[split:])) :]:
        waves.is_late = True

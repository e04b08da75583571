// The bookings that pages draw. They start as outlines.py's rows, so what changes one must get its whole record.
import { callOnce } from "../cluster.js";
import { useRecords } from "../follow.js";
import { DAY, now } from "../time.js";

/** Return the bookings of the days around now; or all, for a view that reaches beyond those. */
export function useBookings(view) {
  const today = Math.floor(now() / DAY) * DAY;
  const near = { start_ms: today - 3 * DAY, end_ms: today + 9 * DAY };
  const isNear = !view || (view.start >= near.start_ms && view.end <= near.end_ms);
  return useRecords("reservations", [isNear ? near : {}], listOutlines);
}

async function listOutlines(filters) {
  const { pages, revision } = await callOnce("reservations.outline", filters);
  return { reservations: pages.flat().map(booking), revision };
}

function booking([id, plan, user, name, state, maintenance, repeat, stages, held, lost]) {
  return {
    id,
    plan,
    user,
    name,
    state,
    maintenance,
    repeat,
    stages: stages.map((resources) => ({ resources })),
    allocations: held.map(allocation),
    lost_allocations: lost.map(allocation),
  };
}

function allocation([start_ms, end_ms, node_id, devices, count, stage, occurrence, resources]) {
  return { start_ms, end_ms, node_id, devices, count, stage, occurrence, resources };
}

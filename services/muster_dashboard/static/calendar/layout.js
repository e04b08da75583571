// Where things lie on the calendar: a group of rows for each node or pool, and a bar for each thing that holds some.
import { byName, gpusOf, matches } from "../words.js";

const placeKey = (nodeId, plan) => (nodeId ? `node ${nodeId}` : `pool ${plan}`);
export const isPool = (plan) => Object.keys(plan.capacity).length > 0;

/** Return the nodes and pools, each with its plan, its GPUs and its resources. */
export function placesOf(nodes, plans) {
  const selecting = plans.filter(({ selector }) => Object.keys(selector).length);
  selecting.sort((a, b) => a.created_revision - b.created_revision);
  const planOf = ({ labels }) =>
    selecting.find(({ selector }) => Object.entries(selector).every(([name, value]) => labels[name] === value)) ??
    plans.find(({ name }) => name === "default");
  const machines = nodes.map((node) => {
    const gpus = gpusOf(node).sort((a, b) => byName(a.id, b.id));
    return { key: placeKey(node.id), name: node.id, node, plan: planOf(node), gpus, resources: node.resources };
  });
  machines.sort((a, b) => !a.gpus.length - !b.gpus.length || byName(a.name, b.name));
  const pool = (plan) => ({ key: placeKey("", plan.name), name: plan.name, plan, gpus: [], resources: plan.capacity });
  return [...machines, ...plans.filter(isPool).map(pool)];
}

/** Return, by place, what holds it. `kind` is `booking`, `maintenance`, `lost`, `work` or `promised`. */
export function holdsOf(bookings, claims) {
  const holds = new Map();
  const add = (kind, record, allocation, index) => {
    const key = placeKey(allocation.node_id, record.plan);
    if (!holds.has(key)) holds.set(key, []);
    const { start_ms: start, end_ms, devices } = allocation;
    holds.get(key).push({ kind, record, allocation, index, devices, start, end: end_ms || Infinity });
  };
  for (const claim of claims) {
    // Work in a booking takes no more room, and a borrower yields to anyone.
    if (claim.booking || claim.borrowing) continue;
    if (claim.state === "GRANTED" && claim.devices.length) add("work", claim, claim, 0);
    if (claim.state === "WAITING" && claim.promise?.devices.length) add("promised", claim, claim.promise, 0);
  }
  for (const booking of bookings) {
    const kind = booking.maintenance ? "maintenance" : "booking";
    booking.allocations.forEach((allocation, index) => add(kind, booking, allocation, index));
    booking.lost_allocations.forEach((allocation, index) => add("lost", booking, allocation, index));
  }
  return holds;
}

/** Return the groups that a search leaves, each with its first row, its number of rows and its holds in a window. */
export function layOut(places, holds, { start, end }, query) {
  const groups = [];
  let top = 0;
  for (const place of places) {
    const held = (holds.get(place.key) ?? []).filter((hold) => hold.start < end && hold.end > start);
    const isFound = !query || isPlaceFound(place, query);
    if (place.node?.state === "LEFT" && !held.length) continue;
    if (!isFound && !held.some((hold) => isHoldFound(hold, query))) continue;
    const { lanes, count } = intoLanes(held.filter((hold) => !hold.devices.length && hold.kind !== "maintenance"));
    // With no GPUs to drag across, a place keeps a free lane for that.
    const rows = place.gpus.length ? place.gpus.length + count : Math.max(count + 1, 2);
    groups.push({ ...place, top, rows, holds: held, lanes, isFound });
    top += rows;
  }
  return { groups, rows: top };
}

export function isPlaceFound({ name, node, plan, gpus }, query) {
  const labels = Object.entries(node?.labels ?? {}).map((label) => label.join("="));
  return matches(query, name, plan.name, ...labels, ...gpus.map(({ model }) => model));
}

export const isHoldFound = ({ record }, query) => matches(query, record.user, record.name, record.id);

/** Give each hold the first lane in which it overlaps no other. */
function intoLanes(holds) {
  const ends = [];
  const lanes = new Map();
  for (const hold of holds.sort((a, b) => a.start - b.start || byName(a.record.id, b.record.id))) {
    const free = ends.findIndex((end) => end <= hold.start);
    const lane = free < 0 ? ends.length : free;
    ends[lane] = hold.end;
    lanes.set(hold, lane);
  }
  return { lanes, count: ends.length };
}

/** Return a group's bars. A hold has one for each run of neighbouring GPUs. */
export function barsOf(group) {
  const rowOf = new Map(group.gpus.map(({ id }, row) => [id, row]));
  return group.holds.flatMap((hold) => {
    const runs = [];
    if (hold.kind === "maintenance") runs.push({ row: 0, rows: group.rows });
    else if (!hold.devices.length) runs.push({ row: group.gpus.length + group.lanes.get(hold), rows: 1 });
    else {
      const rows = hold.devices.filter((id) => rowOf.has(id)).map((id) => rowOf.get(id));
      for (const row of rows.sort((a, b) => a - b)) {
        const last = runs.at(-1);
        if (last && last.row + last.rows === row) last.rows++;
        else runs.push({ row, rows: 1 });
      }
    }
    const key = `${hold.kind} ${hold.index} ${hold.record.id}`;
    return runs.map(({ row, rows }, run) => ({ ...hold, key: `${run} ${key}`, group, row: group.top + row, rows }));
  });
}

export const groupsIn = (groups, row, rows) => groups.filter((it) => it.top < row + rows && it.top + it.rows > row);

/** Return the places under some rows, each with the GPUs among them. A booking lies in one plan: the first one's. */
export function sharesIn(groups, row, rows) {
  const shares = groupsIn(groups, row, rows).map((place) => {
    return { place, gpus: place.gpus.slice(Math.max(0, row - place.top), row + rows - place.top) };
  });
  const withGpus = shares.filter(({ gpus }) => gpus.length);
  return withGpus.length ? withGpus.filter(({ place }) => place.plan === withGpus[0].place.plan) : shares.slice(0, 1);
}

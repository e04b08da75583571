// Turns what a form holds into calls on the planner.
//
// A draft has a `start`, an `end` and a `name`. What it asks for is `shares` (places with their GPUs, from the
// calendar), `amounts` in a `place` or a `plan`, or else what its `booking` has.
import { Refusal } from "../cluster.js";
import { now, SECOND, showTime, ZONE } from "../time.js";

// Time for a request to arrive, so that a booking from now still fits before its end.
const LEAD_MS = 2 * SECOND;

export const REPEATS = {
  "": { words: "Does not repeat" },
  daily: { words: "Daily", rule: { every_days: 1 } },
  weekdays: { words: "On weekdays", rule: { weekdays: [1, 2, 3, 4, 5] } },
  weekly: { words: "Weekly", rule: { every_days: 7 } },
};

/** Return the allocations, held or lost, of the first occurrence that has not ended, or else of the last. */
export function nextOccurrence(booking) {
  const all = [...booking.allocations, ...booking.lost_allocations].sort((a, b) => a.start_ms - b.start_ms);
  const next = all.find(({ end_ms }) => end_ms > now()) ?? all.at(-1);
  return all.filter(({ occurrence }) => occurrence === next.occurrence);
}

export function extent(allocations) {
  const start = Math.min(...allocations.map(({ start_ms }) => start_ms));
  return { start, end: Math.max(...allocations.map(({ end_ms }) => end_ms)) };
}

export const canExtend = (booking) => booking.state === "BOOKED" && !booking.repeat && booking.stages.length > 0;

/** Only a booking that is one block of time can be given another. */
export function canMove(booking) {
  const parts = nextOccurrence(booking);
  const isBlock = parts.every((part) => part.start_ms === parts[0].start_ms && part.end_ms === parts[0].end_ms);
  return booking.state !== "ENDED" && !booking.repeat && booking.stages.length > 0 && isBlock;
}

/** Return the name and the request of the call that a draft stands for. Throws a `Refusal`. */
export function callFor(draft) {
  const { booking, name } = draft;
  checkTimes(draft);
  if (booking && keepsItsPlace(draft)) {
    const by_ms = draft.end - extent(booking.allocations).end;
    return by_ms ? ["reservations.extend", { id: booking.id, by_ms }] : null;
  }
  const plan = draft.shares?.[0].place.plan ?? draft.place?.plan ?? draft.plan;
  const arrival_ms = Math.floor(Math.max(draft.start, now() + LEAD_MS) / plan.step_ms) * plan.step_ms;
  const stages = stagesFor(draft).map((stage) => ({ ...stage, duration_ms: draft.end - arrival_ms }));
  const request = { plan: plan.name, arrival_ms, deadline_ms: draft.end, stages, name };
  if (booking) return ["reservations.update", { ...request, id: booking.id, pinned: booking.pinned }];
  const rule = REPEATS[draft.repeat ?? ""].rule;
  if (rule && !(Number.isInteger(+draft.times) && draft.times >= 1)) throw invalid("say how many times it repeats");
  const repeat = rule && { ...rule, time_zone: ZONE, count: +draft.times };
  return ["reservations.submit", { ...request, repeat, user: draft.user }];
}

/** Planning a booking afresh could give it other devices, and so stop its work. */
function keepsItsPlace({ booking, start, shares }) {
  return canExtend(booking) && !shares && start === extent(booking.allocations).start;
}

function checkTimes({ start, end }) {
  if (isNaN(start) || isNaN(end)) throw invalid("give a start and an end");
  if (end <= start) throw invalid("the end is not after the start");
  if (end <= now() + LEAD_MS) throw invalid(`${showTime(end)} has passed`, "Choose a time after now.");
}

const invalid = (message, fix) => new Refusal({ code: "invalid", message, fix });

function stagesFor({ booking, shares, isExact, place, amounts, model }) {
  if (shares && booking) return [{ ...booking.stages[0], ...onGpus(shares, isExact, booking.stages[0].resources)[0] }];
  if (shares) return onGpus(shares, isExact, {});
  if (booking) {
    // Of alternatives, it keeps the one that it was given.
    const used = new Set(nextOccurrence(booking).map(({ stage }) => stage));
    return booking.stages.filter((_, index) => used.has(index));
  }
  const asked = Object.entries(amounts).filter(([, amount]) => +amount);
  if (!asked.length) throw invalid("say how much to book");
  const resources = Object.fromEntries(asked.map(([name, amount]) => [name, +amount]));
  return [
    { resources, node_ids: place?.node ? [place.name] : [], device_models: model && resources.gpu ? [model] : [] },
  ];
}

/** Return a stage for each set of nodes on which the same GPUs were chosen. */
function onGpus(shares, isExact, resources) {
  const stages = new Map();
  for (const { place, gpus } of shares) {
    const device_ids = isExact ? gpus.map(({ id }) => id) : [];
    const device_models = isExact ? [] : [...new Set(gpus.map(({ model }) => model).filter(Boolean))];
    const stage = {
      resources: { ...resources, gpu: gpus.length },
      device_ids,
      device_models,
      ...(isExact && { labels: {} }),
    };
    const key = JSON.stringify(stage);
    const { count = 0, node_ids = [] } = stages.get(key) ?? {};
    const nodes = { node_ids: isExact ? [...node_ids, place.name] : [], distinct_nodes: true };
    stages.set(key, { ...stage, ...nodes, count: count + 1, gang: count + 1 });
  }
  return [...stages.values()];
}

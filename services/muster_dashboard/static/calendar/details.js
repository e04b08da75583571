// The dialog that shows one booking, with what its owner can do to it.
import { call } from "../cluster.js";
import { useMe, useRecord } from "../follow.js";
import { Owner } from "../owners.js";
import { DAY, HOUR, MINUTE, now, showDuration, showSpan } from "../time.js";
import { html, useState } from "../view.js";
import { announce, Badge, Confirm, Dialog, Facts, Problem, useAction } from "../widgets.js";
import { counted, quoted, showPlace, showResources, some } from "../words.js";
import { canExtend, canMove, extent, nextOccurrence } from "./requests.js";

const EXTENSIONS = [30 * MINUTE, HOUR, 4 * HOUR, DAY];

export function BookingDetails({ id, ...rest }) {
  const booking = useRecord("reservations", id);
  return booking && html`<${Details} booking=${booking} ...${rest} />`;
}

function Details({ booking, occurrence, onChange, onClose }) {
  const [isCancelling, setCancelling] = useState(false);
  const { run, refusal } = useAction();
  const me = useMe();
  const { id, maintenance } = booking;
  const clicked = [...booking.allocations, ...booking.lost_allocations].filter((it) => it.occurrence === occurrence);
  const parts = clicked.length ? clicked : nextOccurrence(booking);
  const { start, end } = extent(parts);
  const noun = maintenance ? "maintenance" : "booking";
  if (isCancelling) {
    const cancel = async () => {
      await call("reservations.delete", { id });
      announce(`Cancelled the ${noun}`);
      onClose();
    };
    return html`<${Confirm} title="Cancel this ${noun}?" yes="Cancel ${noun}" action=${cancel} onClose=${() => setCancelling(false)}>
      ${showSpan(start, end)}${booking.repeat && ", with all its repeats"}.${!maintenance && " Work that runs in it is stopped."}
    <//>`;
  }
  const mayChange = me.owns(booking) && booking.state !== "ENDED";
  const extend = (by_ms) => html`<button aria-label="Extend by ${showDuration(by_ms)}"
    onClick=${() => run(() => call("reservations.extend", { id, by_ms }))}>+${showDuration(by_ms)}</button>`;
  const facts = {
    Owner: html`<${Owner} user=${booking.user} />`,
    State: stateOf(booking, start, end),
    When: parts.length && `${showSpan(start, end)} (${showDuration(end - start)})`,
    What: !maintenance && contents(booking, parts),
    Where: some(
      parts.map((part) => showPlace(part) || `pool ${booking.plan}`),
      8,
    ),
    Repeats: booking.repeat && `${counted(booking.repeat.count, "time")} in all`,
    "May move": isFlexible(booking) && start > now() && `within ${showSpan(booking.arrival_ms, booking.deadline_ms)}`,
    Id: html`<code>${id}</code>`,
    "Run in it":
      mayChange &&
      booking.user === me.user &&
      !maintenance &&
      html`<code>muster run --booking ${quoted(id)} -- …</code>`,
    Extend: mayChange && canExtend(booking) && html`<div class="choice">${EXTENSIONS.map(extend)}</div>`,
  };
  return html`<${Dialog} title=${booking.name || (maintenance ? "Maintenance" : `Booking of ${booking.user}`)} onClose=${onClose}>
    <${Facts} facts=${facts} />
    <${Problem} refusal=${refusal} />
    ${
      mayChange &&
      html`<footer>
      <button class="danger" onClick=${() => setCancelling(true)}>Cancel ${noun}…</button>
      ${canMove(booking) && html`<button onClick=${() => onChange({ booking, start, end })}>Change times…</button>`}
    </footer>`
    }
  <//>`;
}

function stateOf({ state }, start, end) {
  if (state === "DISPLACED") return html`<${Badge} tone="bad">Lost its place<//> It returns if the capacity does.`;
  if (end <= now()) return html`<${Badge}>Ended<//>`;
  return start <= now() ? html`<${Badge} tone="good">Under way<//>` : html`<${Badge} tone="busy">Booked<//>`;
}

function isFlexible(booking) {
  const { start, end } = extent(nextOccurrence(booking));
  return !booking.pinned && !booking.repeat && booking.deadline_ms - booking.arrival_ms > end - start;
}

/** Return what some allocations of a booking hold. */
export function contents({ stages }, allocations) {
  if (!stages.length) return some(allocations.map(({ resources }) => showResources(resources)));
  const counts = new Map();
  for (const { stage, count } of allocations) counts.set(stage, (counts.get(stage) ?? 0) + count);
  return some(
    [...counts].map(([stage, count]) => (count > 1 ? `${count} × ` : "") + showResources(stages[stage].resources)),
  );
}

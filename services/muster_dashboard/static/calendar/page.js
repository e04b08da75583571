// The calendar: its toolbar, its grid, and the one dialog that may be open over it.
import { call } from "../cluster.js";
import { useMe, useRecords } from "../follow.js";
import { useColours } from "../owners.js";
import { HOUR, MINUTE, now, snap, toInput } from "../time.js";
import { html, useMemo, useRef, useState } from "../view.js";
import { announce, Choice, Empty, linkTo, Loading, Search } from "../widgets.js";
import { byName, capitalised, counted } from "../words.js";
import { useBookings } from "./bookings.js";
import { BookingDetails } from "./details.js";
import { BookingForm, firstAmounts } from "./form.js";
import { isWhole } from "./gestures.js";
import { Grid } from "./grid.js";
import { holdsOf, layOut, placesOf, sharesIn } from "./layout.js";
import { extent, nextOccurrence } from "./requests.js";
import { startAround, ZOOMS } from "./scale.js";
import { Subscribe } from "./subscribe.js";

const ZOOM = "muster.zoom";
const ZOOM_WORDS = Object.fromEntries(Object.entries(ZOOMS).map(([name, { words }]) => [name, words]));
const MOST_OWNERS = 14;
const NONE = [];

export function CalendarPage({ id }) {
  const [zoom, setZoom] = useState(localStorage.getItem(ZOOM) in ZOOMS ? localStorage.getItem(ZOOM) : "days");
  const [start, setStart] = useState(startAround(now(), ZOOMS[zoom]));
  const [query, setQuery] = useState("");
  const [dialog, setDialog] = useState(id ? { id } : {});
  const view = { ...ZOOMS[zoom], start, end: start + ZOOMS[zoom].span };
  const me = useMe();
  const [nodes, plans, claims] = ["nodes", "plans", "claims"].map((collection) => useRecords(collection));
  const [reached, shown] = [useBookings(view), useRef()];
  // While a view's own bookings load, it keeps those of the last, and is marked as incomplete.
  const bookings = (shown.current = reached ?? shown.current ?? NONE);
  const places = useMemo(() => nodes && plans && placesOf(nodes, plans), [nodes, plans]);
  const holds = useMemo(() => claims && holdsOf(bookings, claims), [bookings, claims]);
  const layout = useMemo(
    () => places && holds && layOut(places, holds, view, query.trim()),
    [places, holds, start, zoom, query],
  );
  if (!layout || !me.role) return html`<${Loading} />`;
  if (!places.length) {
    return html`<${Empty} page="Calendar" title="There is nothing to book yet" command="muster node invite">
      Each machine that joins appears here, with a row for each of its GPUs.
    <//>`;
  }

  const close = () => setDialog({});
  const edit = (draft) => setDialog({ draft: { name: draft.booking?.name ?? "", plan: planOf(draft), ...draft } });
  const planOf = ({ booking, place }) => place?.plan ?? plans.find(({ name }) => name === booking?.plan);

  function changeZoom(name) {
    localStorage.setItem(ZOOM, name);
    setZoom(name);
    if (start <= now() && now() < view.end) setStart(startAround(now(), ZOOMS[name]));
  }
  function choose({ bar, row, rows, start, end }) {
    if (!me.mayWrite) return;
    const shares = sharesIn(layout.groups, row, rows);
    if (bar) {
      const staysPut = row === bar.row && start === bar.start;
      const draft = { start, end, shares: isWhole(bar) && !staysPut ? shares : undefined };
      return call("reservations.get", { id: bar.record.id }).then(
        ({ reservation }) => edit({ ...draft, booking: reservation }),
        ({ message }) => announce(capitalised(message)),
      );
    }
    if (!shares.length) return;
    const [{ place, gpus }] = shares;
    const what = gpus.length ? { shares } : { place, amounts: firstAmounts([place], { without: "gpu" }) };
    edit({ ...what, start: end > now() ? Math.max(start, now()) : start, end });
  }
  function bookAnywhere() {
    const first = places.find(({ plan }) => plan.name === "default") ?? places[0];
    const amounts = firstAmounts(places.filter(({ plan }) => plan === first.plan));
    const end = snap(now() + 2 * HOUR, 15 * MINUTE, Math.ceil);
    edit({ plan: first.plan, place: first.node ? undefined : first, amounts, start: now(), end });
  }
  function open({ kind, record, allocation }) {
    if (kind === "work" || kind === "promised") location.hash = linkTo(kind === "work" ? "jobs" : "queue");
    else setDialog({ id: record.id, occurrence: allocation.occurrence });
  }
  function show(booking) {
    const held = extent(nextOccurrence(booking));
    if (held.start >= view.end || held.end <= start) setStart(startAround(held.start, view));
    close();
  }

  const displaced = bookings.filter(({ state, user }) => state === "DISPLACED" && user === me.user);
  const pan = (ms) => setStart((old) => old + ms);
  return html`<div class="calendar" aria-busy=${!reached}>
    <h1 class="unseen">Calendar</h1>
    <div class="toolbar">
      <div class="choice">
        <button aria-label="Earlier" onClick=${() => pan(-view.span / 2)}>‹</button>
        <button onClick=${() => setStart(startAround(now(), view))}>Now</button>
        <button aria-label="Later" onClick=${() => pan(view.span / 2)}>›</button>
      </div>
      <input type="date" aria-label="First day shown" max="9999-12-31" value=${toInput(start).slice(0, 10)}
        onChange=${({ target }) => target.value >= "1970" && setStart(+new Date(`${target.value}T00:00`))} />
      <${Choice} label="Time shown" options=${ZOOM_WORDS} value=${zoom} onChange=${changeZoom} />
      <${Search} label="Node, model, owner or name" value=${query} onChange=${setQuery} />
      <button onClick=${() => setDialog({ subscribe: true })}>Subscribe</button>
      ${me.mayWrite && html`<button class="primary" onClick=${bookAnywhere}>New booking</button>`}
    </div>
    ${
      displaced.length > 0 &&
      html`<p class="outage">
      ${`${counted(displaced.length, "booking")} of yours found no other place after losing capacity.`}
      <button onClick=${() => setDialog({ id: displaced[0].id })}>Show</button>
    </p>`
    }
    ${
      layout.rows
        ? html`<${Grid} view=${view} layout=${layout} query=${query} onPan=${pan} onChoose=${choose} onOpen=${open} />`
        : html`<${Empty} title="Nothing matches">No node, and no booking in these days, has those words.<//>`
    }
    <${Legend} layout=${layout} query=${query} onPick=${setQuery} mayWrite=${me.mayWrite} />
    ${dialog.draft && html`<${BookingForm} initial=${dialog.draft} places=${places} onDone=${show} onClose=${close} />`}
    ${dialog.id && html`<${BookingDetails} id=${dialog.id} occurrence=${dialog.occurrence} onChange=${edit} onClose=${close} />`}
    ${dialog.subscribe && html`<${Subscribe} onClose=${close} />`}
  </div>`;
}

function Legend({ layout, query, onPick, mayWrite }) {
  const colourOf = useColours();
  const owners = useMemo(() => {
    const found = new Set();
    for (const { holds } of layout.groups)
      for (const { record } of holds) if (!record.maintenance) found.add(record.user);
    return [...found].sort(byName);
  }, [layout]);
  const pick = (user) => html`<button class="owner plain" style=${colourOf(user)} aria-pressed=${query === user}
    onClick=${() => onPick(query === user ? "" : user)}>${user}</button>`;
  return html`<div class="legend">
    ${owners.slice(0, MOST_OWNERS).map(pick)}
    ${owners.length > MOST_OWNERS && html`<span>and ${owners.length - MOST_OWNERS} more</span>`}
    ${mayWrite && html`<span class="hint">Drag across free time to book. Drag your booking to move it, or its end to extend it.</span>`}
  </div>`;
}

// Devices against time. Only the rows in sight are drawn, so the size of the cluster costs nothing here.
import { useMe } from "../follow.js";
import { useColours } from "../owners.js";
import { DAY, showClock, showDay, showDuration, showSpan, showTime, snap, useNow, ZONE } from "../time.js";
import { classes, html, useLayoutEffect, useRef, useState } from "../view.js";
import { isLiving, showPlace, showResources, some } from "../words.js";
import { contents } from "./details.js";
import { clamp, gripsOf, useCursor, useDrag } from "./gestures.js";
import { barsOf, groupsIn, isHoldFound, sharesIn } from "./layout.js";
import { across, daysIn, ticksIn } from "./scale.js";

// As in calendar.css.
const AXIS_PX = 40;
const ROW_PX = { least: 15, most: 30 };
// In a narrower bar, these would be a letter or two.
const LABEL_PX = { who: 28, what: 60 };
const SPARE_ROWS = 8;
const KINDS = { work: "running", promised: "waiting", lost: "lost its place" };

/** `onChoose` gets a patch, with its `bar` if one was dragged there. `onOpen` gets a bar. */
export function Grid({ view, layout, query, onPan, onChoose, onOpen }) {
  const [scroller, field] = [useRef(), useRef()];
  const { top, height, width } = useViewport(scroller, field);
  const [me, colourOf, now] = [useMe(), useColours(), useNow()];
  const rowPx = clamp(Math.floor((height - AXIS_PX) / layout.rows), ROW_PX.least, ROW_PX.most);
  const firstRow = Math.min(Math.ceil(top / rowPx), layout.rows - 1);
  const drawn = { row: firstRow - SPARE_ROWS, rows: height / rowPx + 2 * SPARE_ROWS };
  const groups = groupsIn(layout.groups, drawn.row, drawn.rows);
  // Until it is measured, nothing has a place.
  const bars = (height ? groups : []).flatMap(barsOf).filter((bar) => overlapsRows(bar, drawn));
  // The order in which Tab reaches them.
  bars.sort((a, b) => a.row - b.row || a.start - b.start);
  const down = ({ row, rows }) => ({ top: `${row * rowPx}px`, height: `${rows * rowPx}px` });
  const [days, ticks] = [daysIn(view), ticksIn(view, width)];

  function locate({ clientX, clientY }) {
    const box = field.current.getBoundingClientRect();
    const row = clamp(Math.floor((clientY - box.top) / rowPx), 0, layout.rows - 1);
    return { row, time: view.start + clamp((clientX - box.left) / box.width, 0, 1) * view.span };
  }
  function reveal({ row, time }) {
    scroller.current.scrollTop = clamp(top, (row + 1) * rowPx + AXIS_PX - height, row * rowPx);
    onPan(clamp(view.start, time + view.stride - view.span, time) - view.start);
  }
  const barUnder = (patch) =>
    bars.find((bar) => overlapsRows(bar, patch) && bar.start < patch.end && bar.end > patch.start);
  const isOneCell = (patch) => patch.rows === 1 && patch.end - patch.start < 1.5 * view.stride;
  const onEnter = (patch) => (isOneCell(patch) && barUnder(patch) ? onOpen(barUnder(patch)) : onChoose(patch));
  const drag = useDrag({ view, layout, locate, onDrop: onChoose });
  const cursor = useCursor({ view, layout, firstRow, reveal, onEnter });
  const patch = drag.patch ?? cursor.patch;

  function onClick(event) {
    if (event.target !== field.current) return;
    const { row, time } = locate(event);
    const start = snap(time, view.stride, Math.floor);
    onChoose({ row, rows: 1, start, end: snap(start + view.stride, view.stride) });
  }
  function onPointerDown(event) {
    cursor.hide();
    if (event.target === field.current) drag.begin(event, me.mayWrite && "select");
  }
  function onWheel(event) {
    const sideways = event.deltaX || (event.shiftKey ? event.deltaY : 0);
    if (!event.shiftKey && Math.abs(sideways) <= Math.abs(event.deltaY)) return;
    event.preventDefault();
    onPan(Math.round((sideways / width) * view.span));
  }

  function drawBar(bar) {
    const { moves, resizes } = gripsOf(bar, me);
    const grab = (event) => drag.begin(event, event.target.matches(".grip") ? "resize" : moves && "move", bar);
    const isDimmed = bar.key === drag.patch?.bar?.key || !(bar.group.isFound || isHoldFound(bar, query));
    const isMine = bar.record.user === me.user;
    const [[who, what], words] = [labelOf(bar), describe(bar)];
    const px = ((Math.min(bar.end, view.end) - Math.max(bar.start, view.start)) / view.span) * width;
    return html`<button key=${bar.key} title=${words} aria-label=${words}
      class=${classes("bar", bar.kind, isMine && "mine", moves && "movable", isDimmed && "dimmed", bar.rows * rowPx >= 30 && "tall")}
      style=${{ ...across(view, bar.start, bar.end), ...down(bar), ...colourOf(bar.record.user) }}
      onPointerDown=${grab} onClick=${drag.unlessDragged(() => onOpen(bar))}>
      ${px >= LABEL_PX.who && html`<b>${who}</b>`}${px >= LABEL_PX.what && html`${" "}<span>${what}</span>`}
      ${resizes && bar.end <= view.end && html`<i class="grip" />`}
    </button>`;
  }

  return html`<div class="grid" ref=${scroller} style=${{ "--row": `${rowPx}px` }} tabindex="0" role="application"
    aria-label="Calendar. Arrow keys move, Shift and arrow keys select, and Enter books or opens."
    onKeyDown=${cursor.onKeyDown} onWheel=${onWheel}>
    <${Axis} view=${view} days=${days} ticks=${ticks} width=${width} />
    <div class="sheet" style=${{ height: `${layout.rows * rowPx}px` }}>
      <div class="backdrop">
        ${days.map((day) => html`<i class=${classes("day", day.isWeekend && "weekend")} style=${across(view, day.start, day.end)} />`)}
        ${ticks.map((time) => html`<i class="tick" style=${across(view, time)} />`)}
        ${now > view.start && html`<i class="past" style=${across(view, view.start, now)} />`}
      </div>
      ${groups.map((group) => html`<${Group} key=${group.key} group=${group} style=${down({ row: group.top, rows: group.rows })} />`)}
      <div class=${classes("field", me.mayWrite && "bookable")} ref=${field}
        onPointerDown=${onPointerDown} onClick=${drag.unlessDragged(onClick)}>
        ${bars.map(drawBar)}
        ${now > view.start && now < view.end && html`<i class="now" style=${across(view, now)} />`}
        ${
          patch &&
          html`<div class=${classes("patch", patch.row * rowPx - top < 30 && "high", patch.start > view.start + 0.7 * view.span && "late")}
          style=${{ ...across(view, patch.start, patch.end), ...down(patch) }}>
          <span>${showSpan(patch.start, patch.end)} (${showDuration(patch.end - patch.start)})</span>
        </div>`
        }
      </div>
    </div>
    <p class="unseen" aria-live="polite">${cursor.patch && tell(cursor.patch, layout, barUnder(cursor.patch))}</p>
  </div>`;
}

const overlapsRows = (a, b) => a.row < b.row + b.rows && a.row + a.rows > b.row;

function useViewport(scroller, field) {
  const [viewport, setViewport] = useState({ top: 0, height: 0, width: 1 });
  useLayoutEffect(() => {
    const element = scroller.current;
    const measure = () =>
      setViewport({ top: element.scrollTop, height: element.clientHeight, width: field.current.clientWidth });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.onscroll = measure;
    measure();
    return () => (observer.disconnect(), (element.onscroll = null));
  }, []);
  return viewport;
}

function Axis({ view, days, ticks, width }) {
  const isRoomy = (DAY / view.span) * width > 80;
  const label = ({ start }, index) => {
    const date = new Date(start);
    if (isRoomy) return showDay(start);
    const isFirst = !index || date.getDate() === 1;
    return html`${date.getDate()}<small>${date.toLocaleDateString(undefined, isFirst ? { month: "short" } : { weekday: "narrow" })}</small>`;
  };
  return html`<div class="axis">
    <span class="zone">${ZONE}</span>
    <div>
      ${days.map((day, index) => html`<b style=${across(view, day.start, day.end)}>${label(day, index)}</b>`)}
      ${ticks.map((time) => html`<time style=${{ left: across(view, time).left }}>${showClock(time)}</time>`)}
    </div>
  </div>`;
}

function Group({ group: { name, node, gpus, rows, resources }, style }) {
  const state = node && !isLiving(node) ? node.state.toLowerCase() : node?.draining && "draining";
  const about = [...new Set(gpus.map(({ model }) => model))].join(", ") || showResources(resources);
  return html`<div class=${classes("group", state && "closed")} style=${style}>
    <div class="place" title=${`${name}\n${about}`}>
      <b>${name}</b>
      <small>${state ? html`<em>${state}</em>` : about}</small>
    </div>
    <div class="devices">
      ${gpus.map(({ id, draining }) => html`<span class=${classes(draining && "closed")} title=${draining ? `${id}: draining` : id}>${id}</span>`)}
      ${rows > gpus.length && html`<span>${node ? "CPU" : "pool"}</span>`}
    </div>
  </div>`;
}

function labelOf({ kind, record, allocation, devices }) {
  if (kind === "maintenance") return ["Maintenance", record.name];
  if (kind !== "booking") return [record.user, KINDS[kind]];
  return [record.user, [record.name, !devices.length && contents(record, [allocation])].filter(Boolean).join(" · ")];
}

function describe(bar) {
  const when = bar.end < Infinity ? showSpan(bar.start, bar.end) : `since ${showTime(bar.start)}`;
  return [labelOf(bar).filter(Boolean).join(": "), showPlace(bar.allocation), when].filter(Boolean).join("\n");
}

/** Say where the cursor is, for a screen reader. */
function tell(patch, layout, bar) {
  const shares = sharesIn(layout.groups, patch.row, patch.rows);
  const places = shares.map(({ place, gpus }) => showPlace({ node_id: place.name, devices: gpus.map(({ id }) => id) }));
  return `${some(places)}, ${showSpan(patch.start, patch.end)}: ${bar ? labelOf(bar).join(" ") : "free"}`;
}

// Choosing a patch of the calendar, by pointer or by keyboard. A patch has `start`, `end`, `row` and `rows`.
import { now, snap } from "../time.js";
import { useRef, useState } from "../view.js";
import { groupsIn } from "./layout.js";
import { canExtend, canMove } from "./requests.js";

const SLOP_PX = 4;
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/** Return what dragging may do to a bar. One that has begun stays put, since moving it would stop its work. */
export function gripsOf({ kind, record, start, end }, me) {
  const isOpen = kind === "booking" && end > now() && me.owns(record) && canMove(record);
  return { moves: isOpen && start > now(), resizes: isOpen && canExtend(record) };
}

/** Follow one drag at a time. `locate` gives the time and the row under a pointer event. */
export function useDrag({ view, layout, locate, onDrop }) {
  const [patch, setPatch] = useState(null);
  const wasDrag = useRef(false);

  /** `mode` is `select`, or for a bar `move` or `resize`. */
  function begin(down, mode, bar) {
    wasDrag.current = false;
    if (!mode || down.button || down.pointerType === "touch") return;
    const from = locate(down);
    const shape = (event) => ({ bar, ...SHAPES[mode](from, locate(event), view, bar, layout) });
    const listening = new AbortController();
    const on = (type, listener) => addEventListener(type, listener, { signal: listening.signal });
    const end = () => (listening.abort(), setPatch(null));
    on("pointermove", (event) => {
      wasDrag.current ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > SLOP_PX;
      if (wasDrag.current) setPatch(shape(event));
    });
    on("pointerup", (event) => {
      end();
      if (wasDrag.current) onDrop(shape(event));
      // The click that ends a drag comes before this.
      setTimeout(() => (wasDrag.current = false));
    });
    on("pointercancel", end);
    on("keydown", ({ key }) => key === "Escape" && end());
  }

  return { patch, begin, unlessDragged: (handler) => (event) => wasDrag.current || handler(event) };
}

const SHAPES = {
  select(from, to, { grain }) {
    const start = snap(Math.min(from.time, to.time), grain);
    const end = Math.max(snap(Math.max(from.time, to.time), grain), start + grain);
    return { start, end, row: Math.min(from.row, to.row), rows: Math.abs(from.row - to.row) + 1 };
  },

  resize(_from, to, { grain }, { start, row, rows }) {
    return { start, end: Math.max(snap(to.time, grain), snap(start + 1, grain, Math.ceil)), row, rows };
  },

  move(from, to, { grain }, bar, { groups }) {
    const shift = to.time - from.time;
    const start = Math.abs(shift) < grain / 2 ? bar.start : snap(bar.start + shift, grain);
    const [group] = groupsIn(groups, to.row, 1);
    const fits = isWhole(bar) && group.gpus.length >= bar.rows;
    const row = fits
      ? clamp(bar.row + to.row - from.row, group.top, group.top + group.gpus.length - bar.rows)
      : bar.row;
    return { start, end: start + bar.end - bar.start, row, rows: bar.rows };
  },
};

/** Return whether a bar is all of its booking, so that other GPUs can stand in for its own. */
export function isWhole({ record, allocation, rows }) {
  const isOnePiece = record.stages.length === 1 && record.allocations.length === 1 && allocation.count === 1;
  return isOnePiece && allocation.devices.length === rows;
}

/** A cursor that the arrow keys move, and with Shift stretch. `reveal` brings a row and a time into view. */
export function useCursor({ view, layout, firstRow, reveal, onEnter }) {
  const [cursor, setCursor] = useState(null);
  const step = (time, steps) => snap(time + steps * view.stride, view.stride);
  const patch = cursor && {
    start: Math.min(cursor.anchor.time, cursor.head.time),
    end: step(Math.max(cursor.anchor.time, cursor.head.time), 1),
    row: Math.min(cursor.anchor.row, cursor.head.row),
    rows: Math.abs(cursor.anchor.row - cursor.head.row) + 1,
  };

  function onKeyDown(event) {
    if (event.target !== event.currentTarget || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Escape") return setCursor(null);
    if (event.key === "Enter" && patch) return (event.preventDefault(), onEnter(patch));
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    const [rows, steps] = ARROWS[event.key];
    const head = cursor
      ? { row: clamp(cursor.head.row + rows, 0, layout.rows - 1), time: step(cursor.head.time, steps) }
      : { row: firstRow, time: snap(clamp(now(), view.start, view.end - view.stride), view.stride, Math.ceil) };
    setCursor({ head, anchor: event.shiftKey && cursor ? cursor.anchor : head });
    reveal(head);
  }

  return { patch, onKeyDown, hide: () => setCursor(null) };
}

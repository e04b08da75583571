// The calendar's stretch of time, and the marks along it.
import { DAY, HOUR, midnight, MINUTE, snap } from "../time.js";

// A drag snaps to `grain`, and an arrow key moves by `stride`.
export const ZOOMS = {
  hours: { words: "6 hours", span: 6 * HOUR, grain: 5 * MINUTE, stride: 15 * MINUTE },
  day: { words: "Day", span: DAY, grain: 15 * MINUTE, stride: HOUR },
  days: { words: "3 days", span: 3 * DAY, grain: 30 * MINUTE, stride: HOUR },
  week: { words: "Week", span: 7 * DAY, grain: HOUR, stride: 6 * HOUR },
  month: { words: "Month", span: 30 * DAY, grain: 6 * HOUR, stride: DAY },
};

const TICKS = [15 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR];
const TICK_PX = 44;

/** Return the start of a view that shows a time near its left edge. */
export const startAround = (time, { span, stride }) => snap(time - span / 16, stride, Math.floor);

/** Return the style that places a stretch of time, cut to the view. */
export function across(view, start, end = start) {
  const [from, to] = [Math.max(start, view.start), Math.min(end, view.end)];
  return { left: `${(100 * (from - view.start)) / view.span}%`, width: `${(100 * (to - from)) / view.span}%` };
}

/** Return the local days that a view touches, whether they have 23, 24 or 25 hours. */
export function daysIn({ start, end }) {
  const days = [];
  for (let day = midnight(start); day < end; day = midnight(day, 1)) {
    days.push({ start: day, end: midnight(day, 1), isWeekend: new Date(day).getDay() % 6 === 0 });
  }
  return days;
}

/** Return as many round times of day as can be labelled in a width. */
export function ticksIn(view, widthPx) {
  const step = TICKS.find((each) => (each / view.span) * widthPx >= TICK_PX);
  const ticks = [];
  const probe = Math.min(step, HOUR);
  for (let time = snap(view.start, probe, Math.ceil); time < view.end; time += probe) {
    const date = new Date(time);
    if ((date.getHours() * HOUR + date.getMinutes() * MINUTE) % step === 0) ticks.push(time);
  }
  return ticks;
}

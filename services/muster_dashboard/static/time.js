// Times are Unix milliseconds, shown in the viewer's zone. "Now" is the cluster's, whatever the viewer's clock says.
import { useEffect, useState } from "./view.js";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

const DAYS = new Intl.DateTimeFormat(undefined, { weekday: "short", day: "numeric", month: "short" });
const DATES = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", year: "numeric" });
// As the services write times. One in quotes is part of a user's text.
const UTC_TIME = /(?<![\w'"])2\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{3})?Z/.source;
const UTC_TIMES = new RegExp(`(${UTC_TIME})(?: to (${UTC_TIME}))?`, "g");

let skew = 0;

export const setClock = (clusterNow) => (skew = clusterNow - Date.now());
export const now = () => Date.now() + skew;

/** Return the time, and draw again whenever a period has passed. */
export function useNow(period = 10 * SECOND) {
  const [, tick] = useState();
  useEffect(() => {
    const timer = setInterval(() => tick({}), period);
    return () => clearInterval(timer);
  }, [period]);
  return now();
}

/** Round a time to a multiple of a step on the local clock. A step is at most a day. */
export function snap(time, step, round = Math.round) {
  const offset = new Date(time).getTimezoneOffset() * MINUTE;
  const rounded = round((time - offset) / step) * step + offset;
  // Across a change of the clocks, longer steps stay on the same hours.
  return step > HOUR ? rounded + new Date(rounded).getTimezoneOffset() * MINUTE - offset : rounded;
}

/** Return the local midnight that starts a time's day, or a later day. */
export function midnight(time, daysLater = 0) {
  const date = new Date(time);
  return +new Date(date.getFullYear(), date.getMonth(), date.getDate() + daysLater);
}

export const showClock = (time) => new Date(time).toTimeString().slice(0, 5);
export const showDay = (time) => (Math.abs(time - now()) < 180 * DAY ? DAYS : DATES).format(time);
export const showTime = (time) => `${showDay(time)} ${showClock(time)}`;
export const showNear = (time) => (midnight(time) === midnight(now()) ? showClock(time) : showTime(time));

export function showSpan(start, end) {
  return `${showTime(start)} – ${midnight(start) === midnight(end) ? showClock(end) : showTime(end)}`;
}

export function showDuration(ms) {
  if (ms < MINUTE) return `${Math.max(0, Math.floor(ms / SECOND))}s`;
  const minutes = Math.round(ms / MINUTE);
  const parts = { d: Math.floor(minutes / 1440), h: Math.floor(minutes / 60) % 24, m: minutes % 60 };
  const shown = Object.entries(parts).filter(([, count]) => count);
  return shown.map(([unit, count]) => count + unit).join(" ");
}

/** Return a service's message with its times in the viewer's zone. */
export function localize(message) {
  return message.replace(UTC_TIMES, (text, ...found) => {
    const [start, end] = found.slice(0, 2).map(Date.parse);
    return isNaN(start) ? text : isNaN(end) ? showTime(start) : showSpan(start, end).replace("–", "to");
  });
}

/** Return a time as an `<input type="datetime-local">` holds it. */
export function toInput(time) {
  return isNaN(time) ? "" : new Date(time - new Date(time).getTimezoneOffset() * MINUTE).toISOString().slice(0, 16);
}

// Preact, with templates in place of a build step. What is put into a template is always text, never markup.
import htm from "./vendor/htm.js";
import { useLayoutEffect, useReducer } from "./vendor/preact-hooks.js";
import { h } from "./vendor/preact.js";

export { render } from "./vendor/preact.js";
export { useEffect, useErrorBoundary, useLayoutEffect, useMemo, useRef, useState } from "./vendor/preact-hooks.js";
export const html = htm.bind(h);

/** A value that components draw, and are drawn again for when it changes. */
export class Observed {
  listeners = new Set();

  constructor(value) {
    this.value = value;
  }

  set(value) {
    this.value = value;
    for (const listener of [...this.listeners]) listener();
  }

  subscribe(listener) {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}

export function useObserved(observed) {
  const [, redraw] = useReducer((count) => count + 1, 0);
  useLayoutEffect(() => observed.subscribe(redraw), [observed]);
  return observed.value;
}

/** Join the names whose condition holds, for a `class`. */
export const classes = (...names) => names.filter(Boolean).join(" ");

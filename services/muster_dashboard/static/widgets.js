// The pieces that several pages share.
import { localize } from "./time.js";
import { classes, html, Observed, useLayoutEffect, useRef, useState } from "./view.js";
import { capitalised, number } from "./words.js";

const ROWS_AT_ONCE = 100;
const TOAST_MS = 5000;

export const toast = new Observed("");

export function announce(text) {
  toast.set(text);
  setTimeout(() => toast.value === text && toast.set(""), TOAST_MS);
}

/** Return the address of a page, or of one record on it. */
export const linkTo = (page, id) => `#/${page}${id === undefined ? "" : `/${encodeURIComponent(id)}`}`;

/** `within` is the page that lists the record which this one shows. */
export function Page({ title, within, tools, children }) {
  return html`<div class="page">
    <header>
      <h1>${within && html`<a href=${linkTo(within.toLowerCase())}>${within}</a>${" / "}`}${title}</h1>
      ${tools}
    </header>
    ${children}
  </div>`;
}

export const Loading = () => html`<p class="loading" role="status">Loading…</p>`;

/** With `page`, it is the whole of the page of that title. */
export function Empty({ page, title, command, children }) {
  const empty = html`<div class="empty">
    <h2>${title}</h2>
    <p>${children}</p>
    ${command && html`<code>${command}</code>`}
  </div>`;
  return page ? html`<${Page} title=${page}>${empty}<//>` : empty;
}

export function Missing({ noun, id }) {
  return html`<${Empty} page="Not found" title="There is no such ${noun}">${id} never existed, or has been removed.<//>`;
}

/** `parts` are pairs of a tone and an amount, drawn side by side as shares of `total`. */
export function Meter({ total, parts, label }) {
  const part = ([tone, amount]) => html`<i class=${tone} style=${{ width: `${(100 * amount) / (total || 1)}%` }} />`;
  return html`<span class="meter" role="img" aria-label=${label} title=${label}>${parts.map(part)}</span>`;
}

/** `tone` is `good`, `busy`, `warn` or `bad`; none is grey. */
export const Badge = ({ tone, children }) => html`<span class=${classes("badge", tone)}>${children}</span>`;

export function Search({ value, onChange, label }) {
  const onInput = ({ target }) => onChange(target.value);
  return html`<input type="search" aria-label=${label} placeholder=${label} value=${value} onInput=${onInput} />`;
}

/** `options` maps each value to its words. */
export function Choice({ label, options, value, onChange }) {
  const button = ([option, words]) =>
    html`<button aria-pressed=${option === value} onClick=${() => onChange(option)}>${words}</button>`;
  return html`<div class="choice" role="group" aria-label=${label}>${Object.entries(options).map(button)}</div>`;
}

/** `figures` are pairs of a label and a value. */
export function Figures({ figures }) {
  const figure = ([label, value]) => html`<div><dt>${label}</dt><dd>${value}</dd></div>`;
  return html`<dl class="figures">${figures.map(figure)}</dl>`;
}

/** `facts` maps labels to values. Those without a value are left out. */
export function Facts({ facts }) {
  const known = Object.entries(facts).filter(([, value]) => value);
  return html`<dl class="facts">${known.map(([label, value]) => html`<dt>${label}</dt><dd>${value}</dd>`)}</dl>`;
}

/** `columns` maps each heading to a function from a row to its cell. A column with nothing in it is left out. */
export function Table({ label, columns, rows, idOf = (row) => row.id }) {
  const [limit, setLimit] = useState(ROWS_AT_ONCE);
  const shown = rows.slice(0, limit);
  const hasContent = (cell) => shown.some((row) => cell(row) || cell(row) === 0);
  const filled = Object.entries(columns).filter(([, cell]) => !shown.length || hasContent(cell));
  const line = (row) => html`<tr key=${idOf(row)}>${filled.map(([, cell]) => html`<td>${cell(row)}</td>`)}</tr>`;
  return html`<div class="table" tabindex="0" role="region" aria-label=${label}>
    <table>
      <thead><tr>${filled.map(([heading]) => html`<th scope="col">${heading}</th>`)}</tr></thead>
      <tbody>${shown.map(line)}</tbody>
    </table>
    ${!rows.length && html`<p class="more">Nothing matches.</p>`}
    ${
      rows.length > limit &&
      html`<p class="more">
      ${`${number(limit)} of ${number(rows.length)}`}
      <button onClick=${() => setLimit(2 * limit)}>Show more</button>
    </p>`
    }
  </div>`;
}

/** Return a service's words as a with its times in the viewer's zone and its `commands` set as code. */
export function prose(text) {
  if (!text) return "";
  const parts = capitalised(localize(text))
    .replace(/([^.?!])$/, "$1.")
    .split(/`([^`]+)`/);
  return parts.map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));
}

export function Problem({ refusal, children }) {
  if (!refusal) return null;
  return html`<div class="note bad" role="alert">
    <p>${prose(refusal.message)}</p>
    ${children || (refusal.fix && html`<p>${prose(refusal.fix)}</p>`)}
  </div>`;
}

export function Dialog({ title, onClose, children }) {
  const dialog = useRef();
  useLayoutEffect(() => {
    const element = dialog.current;
    element.showModal();
    // Closing, unlike removing, gives the focus back to what had it.
    return () => element.close();
  }, []);
  const onCancel = (event) => (event.preventDefault(), onClose());
  return html`<dialog ref=${dialog} aria-labelledby="dialog-title" onCancel=${onCancel}>
    <h2 id="dialog-title">${title}</h2>
    ${children}
    <button class="close" aria-label="Close" onClick=${onClose}>×</button>
  </dialog>`;
}

/** Return `run`, which does one thing at a time and keeps its refusal for showing. */
export function useAction() {
  const [state, setState] = useState({});
  const isBusy = useRef(false);
  async function run(action) {
    if (isBusy.current) return;
    isBusy.current = true;
    setState({ isBusy: true });
    try {
      await action();
      setState({});
    } catch (refusal) {
      setState({ refusal });
    }
    isBusy.current = false;
  }
  return { ...state, run, forget: () => setState({}) };
}

/** A button for something that cannot be undone. It asks first. */
export function Careful({ words, title, action, children }) {
  const [isAsking, setAsking] = useState(false);
  const close = () => setAsking(false);
  return html`
    <button class="danger" onClick=${() => setAsking(true)}>${words}…</button>
    ${isAsking && html`<${Confirm} title=${title} yes=${words} action=${() => action().then(close)} onClose=${close}>${children}<//>`}
  `;
}

export function Confirm({ title, yes, action, onClose, children }) {
  const { run, refusal, isBusy } = useAction();
  return html`<${Dialog} title=${title} onClose=${onClose}>
    <p>${children}</p>
    <${Problem} refusal=${refusal} />
    <footer>
      <button onClick=${onClose}>Go back</button>
      <button class="danger" aria-busy=${isBusy} onClick=${() => run(action)}>${yes}</button>
    </footer>
  <//>`;
}

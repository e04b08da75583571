// The frame around every page.
import { CalendarPage } from "./calendar/page.js";
import { connection, signOut, start } from "./cluster.js";
import { outages, useMe, useRecords } from "./follow.js";
import { Owner } from "./owners.js";
import { GraphsPage } from "./pages/graphs.js";
import { JobsPage } from "./pages/jobs.js";
import { NodesPage } from "./pages/nodes.js";
import { QueuePage } from "./pages/queue.js";
import { ServicesPage } from "./pages/services.js";
import { UsagePage } from "./pages/usage.js";
import { SignIn } from "./sign-in.js";
import { html, Observed, render, useEffect, useErrorBoundary, useObserved, useState } from "./view.js";
import { Badge, Empty, linkTo, Loading, toast } from "./widgets.js";

const PAGES = new Map([
  ["calendar", { title: "Calendar", Page: CalendarPage }],
  ["nodes", { title: "Nodes", Page: NodesPage }],
  ["queue", { title: "Queue", Page: QueuePage }],
  ["jobs", { title: "Jobs", Page: JobsPage }],
  ["services", { title: "Services", Page: ServicesPage }],
  ["graphs", { title: "Graphs", Page: GraphsPage }],
  ["usage", { title: "Usage", Page: UsagePage }],
]);
const THEME = "muster.theme";
const THEMES = { system: "System theme", light: "Light", dark: "Dark" };

const address = new Observed(location.hash);
addEventListener("hashchange", () => address.set(location.hash));

function App() {
  const { state, user, refusal } = useObserved(connection);
  if (state === "signed-out") return html`<${SignIn} refusal=${refusal} />`;
  if (user) return html`<${Frame} />`;
  return html`<main><${Outage} /><${Loading} /></main>`;
}

function Frame() {
  const { name, id } = route(useObserved(address));
  const { title, Page } = PAGES.get(name);
  const me = useMe();
  const isSimulated = useRecords("nodes")?.some(({ labels }) => labels.simulated === "true");
  useEffect(() => void (document.title = `${title} · Muster`), [title]);
  const tab = ([page, { title }]) =>
    html`<a href=${linkTo(page)} aria-current=${page === name ? "page" : null}>${title}</a>`;
  return html`
    <header class="top">
      <span class="brand"><img src="icon.svg" alt="" />Muster</span>
      <nav aria-label="Pages">${[...PAGES].map(tab)}</nav>
      ${isSimulated && html`<${Badge} tone="warn">Simulated nodes<//>`}
      <span class="me"><${Owner} user=${me.user} /><small>${me.role !== me.user && me.role}</small></span>
      <${Theme} />
      <button class="plain" onClick=${() => signOut()}>Sign out</button>
    </header>
    <main>
      <${Outage} />
      <${Guarded} key=${`${name}/${id}`}><${Page} id=${id} /><//>
      <p class="toast" role="status">${useObserved(toast)}</p>
    </main>
  `;
}

function route(hash) {
  const [, name, id] = hash.match(/^#\/([a-z]+)(?:\/(.+))?$/) ?? [];
  try {
    if (PAGES.has(name)) return { name, id: id && decodeURIComponent(id) };
  } catch {
    // A link that was cut short leads to the calendar, like any other that names no page.
  }
  return { name: "calendar" };
}

function Outage() {
  const { state } = useObserved(connection);
  const [[collection, refusal] = []] = useObserved(outages);
  if (state !== "lost" && !refusal) return null;
  const cause = state === "lost" ? "The connection is lost" : `No news of ${collection}: ${refusal.message}`;
  return html`<p class="outage" role="alert">${cause}. What you see may be out of date. Reconnecting…</p>`;
}

function Theme() {
  const [theme, setTheme] = useState(localStorage.getItem(THEME) ?? "system");
  const onChange = ({ target }) => {
    localStorage.setItem(THEME, (document.documentElement.dataset.theme = target.value));
    setTheme(target.value);
  };
  return html`<select class="plain" aria-label="Theme" value=${theme} onChange=${onChange}>
    ${Object.entries(THEMES).map(([value, words]) => html`<option value=${value}>${words}</option>`)}
  </select>`;
}

/** A fault in one page leaves the others within reach. */
function Guarded({ children }) {
  const [error] = useErrorBoundary(reportError);
  return error ? html`<${Empty} title="This page has failed">${String(error)}<//>` : children;
}

document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? "system";
render(html`<${App} />`, document.body);
start();

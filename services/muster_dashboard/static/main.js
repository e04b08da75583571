// The frame around every page.
import { CalendarPage } from "./calendar/page.js";
import { connection, signOut, start } from "./cluster.js";
import { outages, useMe, useRecords } from "./follow.js";
import { Owner } from "./owners.js";
import { SignIn } from "./sign-in.js";
import { html, Observed, render, useEffect, useErrorBoundary, useObserved, useState } from "./view.js";
import { Badge, Empty, linkTo, Loading, toast } from "./widgets.js";

// Each but the calendar is the module of its name in pages/, and is fetched when it is first shown.
const PAGES = ["Calendar", "Nodes", "Queue", "Jobs", "Services", "Graphs", "Usage", "Inbox"];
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
  const { title, id } = route(useObserved(address));
  const me = useMe();
  const isSimulated = useRecords("nodes")?.some(({ labels }) => labels.simulated === "true");
  useEffect(() => void (document.title = `${title} · Muster`), [title]);
  const tab = (page) => html`<a href=${linkTo(page.toLowerCase())} aria-current=${page === title ? "page" : null}>
    ${page}${page === "Inbox" && html`<${Unread} />`}
  </a>`;
  return html`
    <header class="top">
      <span class="brand"><img src="icon.svg" alt="" />Muster</span>
      <nav aria-label="Pages">${PAGES.map(tab)}</nav>
      ${isSimulated && html`<${Badge} tone="warn">Simulated nodes<//>`}
      <span class="me"><${Owner} user=${me.user} /><small>${me.role !== me.user && me.role}</small></span>
      <${Theme} />
      <button class="plain" onClick=${() => signOut()}>Sign out</button>
    </header>
    <main>
      <${Outage} />
      <${Content} key=${`${title}/${id}`} title=${title} id=${id} />
      <p class="toast" role="status">${useObserved(toast)}</p>
    </main>
  `;
}

function Unread() {
  const count = useRecords("notices")?.filter(({ read }) => !read).length;
  return count > 0 && html`${" "}<${Badge} tone="busy">${count}<span class="unseen"> unread</span><//>`;
}

function route(hash) {
  const [, name, id] = hash.match(/^#\/([a-z]+)(?:\/(.+))?$/) ?? [];
  const title = PAGES.find((page) => page.toLowerCase() === name);
  try {
    if (title) return { title, id: id && decodeURIComponent(id) };
  } catch {
    // A link that was cut short leads to the calendar, like any other that names no page.
  }
  return { title: "Calendar" };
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
function Content({ title, id }) {
  const [error] = useErrorBoundary(reportError);
  const [{ Page, failure }, setLoaded] = useState(title === "Calendar" ? { Page: CalendarPage } : {});
  useEffect(() => {
    if (Page) return;
    import(`./pages/${title.toLowerCase()}.js`).then(
      (module) => setLoaded({ Page: module[`${title}Page`] }),
      (failure) => setLoaded({ failure }),
    );
  }, []);
  if (error || failure) return html`<${Empty} title="This page has failed. Reload it.">${String(error ?? failure)}<//>`;
  return Page ? html`<${Page} id=${id} />` : html`<${Loading} />`;
}

document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? "system";
render(html`<${App} />`, document.body);
start();

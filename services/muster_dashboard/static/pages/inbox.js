// What the user has been told about their work and their bookings, newest first.
import { call } from "../cluster.js";
import { useMe, useRecords } from "../follow.js";
import { localize, showNear } from "../time.js";
import { html } from "../view.js";
import { Badge, Empty, linkTo, Loading, Page, Problem, Table, useAction } from "../widgets.js";
import { sentence } from "../words.js";

const TONES = {
  started: "good",
  failed: "bad",
  evicted: "bad",
  intruded: "bad",
  ending: "warn",
  idle: "warn",
  moved: "busy",
};
// By collection: the page that shows one of its records.
const PAGES = { jobs: "jobs", graphs: "graphs", lrps: "services", reservations: "calendar", booking_uses: "calendar" };

export function InboxPage() {
  const [notices, me] = [useRecords("notices"), useMe()];
  const { run, refusal } = useAction();
  if (!notices) return html`<${Loading} />`;
  if (!notices.length) {
    return html`<${Empty} title="No notices">
      You are told here when your work starts or fails, and when a booking moves, lies idle or is about to end.
    <//>`;
  }
  const rows = notices.toSorted((a, b) => (a.id < b.id ? 1 : -1));
  // One that arrives during the click has not been seen.
  const markRead = () => run(() => call("notices.mark_read", { through_id: rows[0].id }));
  const columns = {
    When: ({ at_ms }) => showNear(at_ms),
    What: ({ kind }) => html`<${Badge} tone=${TONES[kind]}>${kind[0].toUpperCase() + kind.slice(1)}<//>`,
    Notice: ({ text, read }) => html`<${read ? "span" : "strong"}>${sentence(localize(text))}<//>`,
    About: ({ collection, record_id }) =>
      PAGES[collection] && html`<a class="clipped" href=${linkTo(PAGES[collection], record_id)}>${record_id}</a>`,
  };
  const tools =
    me.mayWrite && rows.some(({ read }) => !read) && html`<button onClick=${markRead}>Mark all as read</button>`;
  return html`<${Page} title="Inbox" tools=${tools}>
    <${Problem} refusal=${refusal} />
    <${Table} label="Notices" columns=${columns} rows=${rows} />
  <//>`;
}

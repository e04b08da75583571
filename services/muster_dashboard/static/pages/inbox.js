// What the user has been told about their work and their bookings, newest first.
import { call } from "../cluster.js";
import { useMe, useRecords } from "../follow.js";
import { showNear } from "../time.js";
import { html } from "../view.js";
import { Badge, Empty, linkTo, Loading, Page, Problem, prose, Table, useAction } from "../widgets.js";
import { capitalised } from "../words.js";

const TONES = {
  started: "good",
  failed: "bad",
  evicted: "bad",
  intruded: "bad",
  ending: "warn",
  idle: "warn",
  moved: "busy",
};
// By collection: where one of its records is shown.
const LINKS = {
  jobs: (id) => linkTo("jobs", id),
  graphs: (id) => linkTo("graphs", id),
  instances: (id) => linkTo("services", id.split("/")[0]),
  reservations: (id) => linkTo("calendar", id),
  booking_uses: (id) => linkTo("calendar", id),
  node_uses: () => linkTo("nodes"),
};

export function InboxPage() {
  const [notices, me] = [useRecords("notices"), useMe()];
  const { run, refusal } = useAction();
  if (!notices) return html`<${Loading} />`;
  if (!notices.length) {
    return html`<${Empty} page="Inbox" title="No notices">
      You are told here when your work starts or fails, and when a booking moves, lies idle or is about to end.
    <//>`;
  }
  const rows = notices.toSorted((a, b) => (a.id < b.id ? 1 : -1));
  // One that arrives during the click has not been seen.
  const markRead = () => run(() => call("notices.mark_read", { through_id: rows[0].id }));
  const columns = {
    When: ({ at_ms }) => showNear(at_ms),
    What: ({ kind }) => html`<${Badge} tone=${TONES[kind]}>${capitalised(kind)}<//>`,
    Notice: ({ text, read }) => html`<${read ? "span" : "strong"}>${prose(text)}<//>`,
    About: ({ collection, record_id }) =>
      LINKS[collection] && html`<a class="clipped" href=${LINKS[collection](record_id)}>${record_id}</a>`,
  };
  const tools =
    me.mayWrite && rows.some(({ read }) => !read) && html`<button onClick=${markRead}>Mark all as read</button>`;
  return html`<${Page} title="Inbox" tools=${tools}>
    <${Problem} refusal=${refusal} />
    <${Table} label="Notices" columns=${columns} rows=${rows} />
  <//>`;
}

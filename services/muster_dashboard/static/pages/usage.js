// Booked against used hours, by day and by user or team.
import { useRecords } from "../follow.js";
import { Owner } from "../owners.js";
import { DAY, useNow } from "../time.js";
import { html, useState } from "../view.js";
import { Choice, Empty, Figures, Loading, Meter, Page, Table } from "../widgets.js";
import { number, sum } from "../words.js";

const PERIODS = { 7: "7 days", 30: "30 days", 90: "90 days" };
const RESOURCES = { gpu: "GPU hours", cpu: "CPU hours" };
const GROUPINGS = { user: "By user", team: "By team" };
const KINDS = { used: "Booked and used", idle: "Booked and idle", unbooked: "Used without a booking" };
const MOST_LABELS = 10;
// The cluster counts in days of UTC.
const DAYS = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", timeZone: "UTC" });

const hours = (amount) => number(+amount.toFixed(amount < 1 ? 2 : amount < 100 ? 1 : 0));
const share = ({ used, idle }) => (used + idle ? `${Math.round((100 * used) / (used + idle))}%` : "–");
const total = ({ used, idle, unbooked }) => used + idle + unbooked;
const inWords = (tally) =>
  Object.entries(KINDS)
    .map(([kind, words]) => `${words}: ${hours(tally[kind])}`)
    .join(", ");

export function UsagePage() {
  const [period, setPeriod] = useState("30");
  const [chosenResource, setResource] = useState();
  const [grouping, setGrouping] = useState("user");
  const today = Math.floor(useNow() / DAY) * DAY;
  const days = Array.from({ length: +period }, (_, index) => today - (period - 1 - index) * DAY);
  // An id starts with its date, and a cluster keeps three years of them.
  const months = new Set(days.map((day) => new Date(day).toISOString().slice(0, 7)));
  const lists = [...months].map((prefix) => ({ prefix }));
  const uses = useRecords("daily_uses", lists)?.filter(({ day_ms }) => day_ms >= days[0]);
  if (!uses) return html`<${Loading} />`;
  const resource = chosenResource ?? (total(tally(uses, "gpu")) || !uses.length ? "gpu" : "cpu");
  const whole = tally(uses, resource);
  const tools = html`
    <${Choice} label="Resource" options=${RESOURCES} value=${resource} onChange=${setResource} />
    <${Choice} label="Period" options=${PERIODS} value=${period} onChange=${setPeriod} />
    <${Choice} label="Grouping" options=${GROUPINGS} value=${grouping} onChange=${setGrouping} />
  `;
  if (!total(whole)) {
    return html`<${Page} title="Usage" tools=${tools}>
      <${Empty} title="No ${RESOURCES[resource]} in these days">Bookings and work are counted once a minute, from their start.<//>
    <//>`;
  }
  const byDay = Map.groupBy(uses, ({ day_ms }) => day_ms);
  const groups = [...Map.groupBy(uses, (use) => use[grouping])].map(([id, own]) => ({ id, ...tally(own, resource) }));
  const rows = groups.filter(total).sort((a, b) => total(b) - total(a));
  const columns = {
    [grouping === "user" ? "User" : "Team"]: ({ id }) =>
      grouping === "user" ? html`<${Owner} user=${id} />` : id || "No team",
    [RESOURCES[resource]]: (row) => html`<div class="progress">
      <${Meter} total=${total(rows[0])} label=${inWords(row)} parts=${Object.keys(KINDS).map((kind) => [kind, row[kind]])} />
    </div>`,
    Booked: ({ used, idle }) => hours(used + idle),
    "Of that, used": share,
    [KINDS.unbooked]: ({ unbooked }) => hours(unbooked),
  };
  const figures = [
    [`${RESOURCES[resource]} booked`, hours(whole.used + whole.idle)],
    ["Of that, used", share(whole)],
    [KINDS.idle, hours(whole.idle)],
    [KINDS.unbooked, hours(whole.unbooked)],
  ];
  return html`<${Page} title="Usage" tools=${tools}>
    <${Figures} figures=${figures} />
    <${Plot} title="${RESOURCES[resource]} each day (UTC)" days=${days.map((day) => ({ day, ...tally(byDay.get(day) ?? [], resource) }))} />
    <${Table} label="Usage" columns=${columns} rows=${rows} />
  <//>`;
}

function tally(uses, resource) {
  const [booked, used, unbooked] = ["booked", "used", "unbooked"].map((kind) =>
    sum(uses, (use) => use[`${kind}_hours`][resource] ?? 0),
  );
  return { used, idle: Math.max(0, booked - used), unbooked };
}

function Plot({ title, days }) {
  const most = Math.max(...days.map(total));
  const magnitude = 10 ** Math.floor(Math.log10(most / 4));
  const step = magnitude * [1, 2, 5, 10].find((factor) => 4 * factor * magnitude >= most);
  const lines = Array.from({ length: Math.ceil(most / step) + 1 }, (_, index) => index * step);
  const height = (amount) => `${(100 * amount) / lines.at(-1)}%`;
  const labelEvery = Math.ceil(days.length / MOST_LABELS);
  const column = (day, index) => {
    const words = `${DAYS.format(day.day)}. ${inWords(day)}`;
    return html`<div class="column" role="img" aria-label=${words} title=${words}>
      ${Object.keys(KINDS).map((kind) => html`<i class=${kind} style=${{ height: height(day[kind]) }} />`)}
      ${(days.length - 1 - index) % labelEvery === 0 && html`<small>${DAYS.format(day.day)}</small>`}
    </div>`;
  };
  return html`<section class="card plot">
    <header>
      <h2>${title}</h2>
      ${Object.entries(KINDS).map(([kind, words]) => html`<small><i class=${kind} />${words}</small>`)}
    </header>
    <div class="columns">
      ${lines.map((line) => html`<small class="line" style=${{ bottom: height(line) }}>${number(line)}</small>`)}
      ${days.map(column)}
    </div>
  </section>`;
}

// What waits, why, and until when.
import { useRecords } from "../follow.js";
import { Owner } from "../owners.js";
import { showDuration, showNear, useNow } from "../time.js";
import { html, useState } from "../view.js";
import { Empty, Figures, linkTo, Loading, Page, prose, Search, Table } from "../widgets.js";
import { matches, number, showResources, sum } from "../words.js";
import { askedBy, titleOf } from "./jobs.js";

export function QueuePage() {
  const [query, setQuery] = useState("");
  const jobs = useRecords("jobs", [{ state: "WAITING" }]);
  const [claims, instances] = [useRecords("claims"), useRecords("instances")];
  const [graphs, now] = [useRecords("graphs", [{ state: "RUNNING" }]), useNow()];
  if (!jobs) return html`<${Loading} />`;
  const waiting = [
    ...waitingJobs(jobs),
    ...waitingInstances(instances ?? [], claims ?? []),
    ...waitingGraphs(graphs ?? []),
  ];
  if (!waiting.length) {
    return html`<${Empty} page="Queue" title="Nothing is waiting">
      A job, a service or a graph that cannot start at once appears here, with the reason and its promised start.
    <//>`;
  }
  waiting.sort((a, b) => (a.start || Infinity) - (b.start || Infinity) || a.since - b.since);
  const figures = [
    ["Waiting", number(waiting.length)],
    ["Users", number(new Set(waiting.map(({ user }) => user)).size)],
    ["GPUs asked for", number(sum(waiting, ({ gpus }) => gpus ?? 0))],
    ["Longest wait", showDuration(now - waiting.reduce((first, { since }) => Math.min(first, since), now))],
  ];
  const columns = {
    Work: ({ link, title }) => html`<a class="clipped" href=${link}>${title}</a>`,
    Owner: ({ user }) => html`<${Owner} user=${user} />`,
    "Asks for": ({ asks }) => asks,
    Waited: ({ since }) => showDuration(now - since),
    "Starts by": ({ start }) => (start ? showNear(start) : html`<span class="faint">No promise yet</span>`),
    Why: ({ reason }) => prose(reason || "the planner has not answered yet"),
  };
  const rows = waiting.filter(({ id, title, user }) => matches(query, id, title, user));
  return html`<${Page} title="Queue" tools=${html`<${Search} label="Name or owner" value=${query} onChange=${setQuery} />`}>
    <${Figures} figures=${figures} />
    <${Table} label="Waiting work" columns=${columns} rows=${rows} />
  <//>`;
}

function waitingJobs(jobs) {
  return jobs
    .filter(({ state }) => state === "WAITING")
    .map((job) => ({
      id: job.id,
      link: linkTo("jobs", job.id),
      title: titleOf(job),
      user: job.user,
      asks: askedBy(job),
      gpus: (job.resources.gpu ?? 0) * (job.nodes || 1),
      since: job.added_ms,
      start: job.promised_ms,
      reason: job.reason,
    }));
}

function waitingGraphs(graphs) {
  return graphs
    .filter(({ state, started_ms }) => state === "RUNNING" && !started_ms)
    .map(({ id, user, added_ms, progress }) => ({
      id,
      link: linkTo("graphs", id),
      title: `graph ${id}`,
      user,
      asks: "Workers",
      since: added_ms,
      reason: progress?.reason || "it has no worker yet",
    }));
}

function waitingInstances(instances, claims) {
  const claimsById = new Map(claims.map((claim) => [claim.id, claim]));
  return instances
    .filter(({ state }) => state === "UNCLAIMED")
    .map(({ id, process_guid, index, user, since_ms, claim_id, placement_error }) => {
      const claim = claimsById.get(claim_id);
      const resources = claim?.request.resources ?? {};
      return {
        id,
        link: linkTo("services", process_guid),
        title: `${process_guid}/${index}`,
        user,
        asks: showResources(resources),
        gpus: resources.gpu,
        since: since_ms,
        start: claim?.start_ms,
        reason: placement_error || claim?.reason,
      };
    });
}

// Jobs, and one job with its output.
import { call } from "../cluster.js";
import { useMe, useRecord, useRecords } from "../follow.js";
import { Owner } from "../owners.js";
import { showDuration, showNear, useNow } from "../time.js";
import { html, useState } from "../view.js";
import {
  Badge,
  Careful,
  Choice,
  Empty,
  Facts,
  linkTo,
  Loading,
  Meter,
  Missing,
  Page,
  Problem,
  prose,
  Search,
  Table,
} from "../widgets.js";
import { capitalised, counted, matches, number, quoted, showPlace, showResources } from "../words.js";
import { Logs } from "./logs.js";

const UNFINISHED = {
  RUNNING: ["busy", "Running"],
  WAITING: ["", "Waiting"],
  STOPPING: ["warn", "Stopping"],
  UNKNOWN: ["warn", "Node silent"],
};
const SCOPES = { near: "Unfinished, and mine", all: "All" };

export const JobsPage = ({ id }) => (id ? html`<${Job} id=${id} />` : html`<${Jobs} />`);

export const titleOf = (job) => job.name || job.command?.argv.map(quoted).join(" ") || job.id;

export function askedBy({ resources, booking, nodes, tally }) {
  const each = showResources(resources) || (booking && "Its booking");
  return [nodes > 1 && `${nodes} nodes of`, tally && `${counted(tally.total, "task")} of`, each]
    .filter(Boolean)
    .join(" ");
}

function Jobs() {
  const [query, setQuery] = useState("");
  const [scope, setScope] = useState("near");
  const [{ user }, now] = [useMe(), useNow()];
  // A cluster keeps up to 100,000 finished jobs.
  const near = [{ user }, ...Object.keys(UNFINISHED).map((state) => ({ state }))];
  const jobs = useRecords("jobs", scope === "all" ? [{}] : near);
  const tools = html`
    <${Choice} label="Which jobs" options=${SCOPES} value=${scope} onChange=${setScope} />
    <${Search} label="Name, owner or node" value=${query} onChange=${setQuery} />
  `;
  const columns = {
    Job: (job) => html`<a class="clipped" href=${linkTo("jobs", job.id)}>${titleOf(job)}</a>`,
    Owner: (job) => html`<${Owner} user=${job.user} />`,
    State: (job) => html`<${State} job=${job} />`,
    Tasks: ({ tally }) => tally && html`<${Tally} ...${tally} />`,
    "Asks for": askedBy,
    Where: showPlace,
    Submitted: (job) => showNear(job.added_ms),
    "Ran for": (job) => ranFor(job, now),
  };
  const rows = jobs?.filter((job) => matches(query, job.id, titleOf(job), job.user, job.node_id));
  rows?.sort((a, b) => !!a.finished_ms - !!b.finished_ms || b.added_ms - a.added_ms);
  return html`<${Page} title="Jobs" tools=${tools}>
    ${!jobs && html`<${Loading} />`}
    ${
      jobs?.length === 0 &&
      html`<${Empty} title="No jobs" command="muster run -- hostname">
      Run a command on the cluster, and follow its output here.
    <//>`
    }
    ${jobs?.length > 0 && html`<${Table} label="Jobs" columns=${columns} rows=${rows} />`}
  <//>`;
}

const ranFor = (job, now) => (job.started_ms ? showDuration((job.finished_ms || now) - job.started_ms) : "");

function State({ job: { state, outcome } }) {
  const [tone, words] = UNFINISHED[state] ?? ending(outcome ?? {});
  return html`<${Badge} tone=${tone}>${words}<//>`;
}

function ending({ cause, exit_code }) {
  if (!cause) return ["", "Finished"];
  if (cause === "exited") return exit_code ? ["bad", `Exit code ${exit_code}`] : ["good", "Succeeded"];
  return [cause === "cancelled" ? "" : "bad", capitalised(cause.replaceAll("_", " "))];
}

function Tally({ total, running, succeeded, failed }) {
  const label = `Of ${number(total)} tasks, ${number(succeeded)} succeeded, ${number(failed)} failed and ${number(running)} run`;
  return html`<${Meter} total=${total} label=${label} parts=${[
    ["good", succeeded],
    ["bad", failed],
    ["busy", running],
  ]} />`;
}

function Job({ id }) {
  const [job, graph] = [useRecord("jobs", id), useRecord("graphs", id)];
  const [me, now] = [useMe(), useNow(1000)];
  const [attempt, setAttempt] = useState(0);
  if (job === null) return html`<${Loading} />`;
  if (!job) return html`<${Missing} noun="job" id=${id} />`;
  const facts = {
    State: html`<${State} job=${job} />`,
    Why: prose(job.reason),
    Owner: html`<${Owner} user=${job.user} />`,
    Command: job.command && html`<code>${job.command.argv.map(quoted).join(" ")}</code>`,
    Folder: job.command?.directory && html`<code>${job.command.directory}</code>`,
    "Asks for": askedBy(job),
    Booking: job.booking && html`<a href=${linkTo("calendar", job.booking)}>${job.booking}</a>`,
    Graph: graph && html`<a href=${linkTo("graphs", graph.id)}>${graph.id}</a>`,
    Where: showPlace(job),
    Tasks: job.tally && html`<${Tally} ...${job.tally} />`,
    Submitted: showNear(job.added_ms),
    "Starts by": job.state === "WAITING" && job.promised_ms && showNear(job.promised_ms),
    "Ran for": ranFor(job, now),
    "Time is up": !job.finished_ms && job.end_ms && showNear(job.end_ms),
    Id: html`<code>${id}</code>`,
  };
  const choose = ({ target }) => target.validity.valid && setAttempt(+target.value);
  const tools = html`
    ${
      me.owns(job) &&
      job.attempts > 1 &&
      html`<label class="check">Output of attempt
      <input type="number" min="1" max=${job.attempts} placeholder="latest" onInput=${choose} />
    </label>`
    }
    ${
      me.owns(job) &&
      !job.finished_ms &&
      html`<${Careful} words="Cancel job" title="Cancel this job?" action=${() => call("jobs.finish", { id })}>
      Its processes are stopped.
    <//>`
    }
  `;
  return html`<${Page} within="Jobs" title=${html`<span class="clipped">${titleOf(job)}</span>`} tools=${tools}>
    <${Problem} refusal=${job.outcome?.error} />
    <div class="split">
      <div class="card"><${Facts} facts=${facts} /></div>
      <div class="stack">
        ${job.redacted && html`<p class="card faint">Only ${job.user} and admins can see its command and its output.</p>`}
        ${job.command && job.started_ms > 0 && html`<${Logs} key=${job.requeues} collection="jobs" request=${{ id, attempt }} last=${job.outcome} />`}
        ${job.command && !job.started_ms && !job.finished_ms && html`<p class="card faint">Its output appears here when it starts.</p>`}
      </div>
    </div>
  <//>`;
}

// Runs of graphs, and one of them drawn with its progress.
import { call } from "../cluster.js";
import { useMe, useRecord, useRecords } from "../follow.js";
import { Owner } from "../owners.js";
import { showDuration, showNear, useNow } from "../time.js";
import { html, useState } from "../view.js";
import {
  Badge,
  Careful,
  Empty,
  Facts,
  Figures,
  linkTo,
  Loading,
  Meter,
  Missing,
  Page,
  Problem,
  Search,
  Table,
} from "../widgets.js";
import { matches, number } from "../words.js";
import { Drawing, MOST_DRAWN, nameOf } from "./drawing.js";

const STATES = {
  UPLOADING: ["", "Uploading"],
  RUNNING: ["busy", "Running"],
  SUCCEEDED: ["good", "Succeeded"],
  FAILED: ["bad", "Failed"],
  CANCELLED: ["", "Cancelled"],
};
const STEP_STATES = {
  FINISHED: ["good", "Finished"],
  FAILED: ["bad", "Failed"],
  RUNNING: ["busy", "Running"],
  PENDING: ["", "Pending"],
  CANCELLED: ["warn", "Skipped"],
};

export const GraphsPage = ({ id }) => (id ? html`<${Run} id=${id} />` : html`<${Runs} />`);

const badge = ([tone, words]) => html`<${Badge} tone=${tone}>${words}<//>`;
const ranFor = (run, now) => (run.started_ms ? showDuration((run.finished_ms || now) - run.started_ms) : "");

function Runs() {
  const [query, setQuery] = useState("");
  const [runs, now] = [useRecords("graphs"), useNow()];
  if (!runs) return html`<${Loading} />`;
  if (!runs.length) {
    return html`<${Empty} page="Graphs" title="No graph has run" command="muster graph run pipeline.yaml">
      A run is drawn here step by step, as it goes.
    <//>`;
  }
  const columns = {
    Run: ({ id }) => html`<a href=${linkTo("graphs", id)}>${id}</a>`,
    Owner: ({ user }) => html`<${Owner} user=${user} />`,
    State: ({ state }) => badge(STATES[state]),
    Steps: ({ steps }) => number(steps),
    Submitted: ({ added_ms }) => showNear(added_ms),
    "Ran for": (run) => ranFor(run, now),
  };
  const rows = runs.filter(({ id, user }) => matches(query, id, user)).sort((a, b) => b.added_ms - a.added_ms);
  return html`<${Page} title="Graphs" tools=${html`<${Search} label="Id or owner" value=${query} onChange=${setQuery} />`}>
    <${Table} label="Runs" columns=${columns} rows=${rows} />
  <//>`;
}

function Run({ id }) {
  const [run, tasks] = [useRecord("graphs", id), useRecords("tasks", [{ prefix: `${id}/` }])];
  const [me, now] = [useMe(), useNow(1000)];
  const [chosenId, choose] = useState();
  if (run === null) return html`<${Loading} />`;
  if (!run) return html`<${Missing} noun="run" id=${id} />`;
  const byState = Map.groupBy(tasks ?? [], ({ state }) => state);
  const count = (state) => byState.get(state)?.length ?? 0;
  const figures = [
    ["State", badge(STATES[run.state])],
    ["Owner", html`<${Owner} user=${run.user} />`],
    ["Steps finished", tasks ? `${number(count("FINISHED"))} of ${number(run.steps)}` : "…"],
    ["Ran for", ranFor(run, now) || "Not begun"],
  ];
  const label = Object.entries(STEP_STATES)
    .map(([state, [, words]]) => `${words}: ${number(count(state))}`)
    .join(", ");
  const parts = Object.entries(STEP_STATES)
    .map(([state, [tone]]) => [tone, count(state)])
    .filter(([tone]) => tone);
  const chosen = tasks?.find((task) => task.id === chosenId) ?? byState.get("FAILED")?.[0];
  const tools =
    me.owns(run) &&
    !run.finished_ms &&
    html`
    <${Careful} words="Cancel run" title="Cancel this run?" action=${() => call("graphs.cancel", { id })}>
      Its workers are stopped. The results that it has are kept for a retry.
    <//>`;
  return html`<${Page} within="Graphs" title=${id} tools=${tools}>
    <${Problem} refusal=${run.error} />
    <${Figures} figures=${figures} />
    <div class="progress"><${Meter} total=${run.steps} parts=${parts} label=${label} /></div>
    ${
      run.redacted
        ? html`<p class="card faint">Only ${run.user} and admins can see its steps.</p>`
        : tasks && html`<${Steps} tasks=${tasks} chosen=${chosen} onChoose=${choose} />`
    }
    ${chosen?.step && html`<${Step} task=${chosen} />`}
  <//>`;
}

function Steps({ tasks, chosen, onChoose }) {
  const edges = tasks.reduce((count, { step }) => count + step.needs.length, 0);
  if (tasks.length <= MOST_DRAWN.steps && edges <= MOST_DRAWN.edges) {
    return html`<${Drawing} tasks=${tasks} states=${STEP_STATES} chosen=${chosen} onChoose=${onChoose} />`;
  }
  // Too many to draw one by one, so steps of the same name are counted together.
  const kinds = Map.groupBy(tasks, nameOf);
  const inState = ([state, [, words]]) => [
    words,
    ([, all]) => number(all.filter((task) => task.state === state).length),
  ];
  const columns = { Steps: ([name]) => name, ...Object.fromEntries(Object.entries(STEP_STATES).map(inState)) };
  return html`<${Table} label="Steps by name" columns=${columns} rows=${[...kinds]} idOf=${([name]) => name} />`;
}

function Step({ task: { step, step_state, state, node_id, failure, finished_ms } }) {
  const text = (content) => content && html`<pre>${content}</pre>`;
  const facts = {
    Step: html`<b>${step.name}</b>`,
    State: html`${badge(STEP_STATES[state])}${step.use === "REUSE" && " with the result of an earlier run"}`,
    Node: node_id,
    Ended: finished_ms && showNear(finished_ms),
    Failure: text(failure),
    Printed: text(step_state?.printed),
  };
  return html`<section class="card" aria-label="Chosen step"><${Facts} facts=${facts} /></section>`;
}

// Long-running processes, and one of them with its instances.
import { call } from "../cluster.js";
import { useMe, useRecord, useRecords } from "../follow.js";
import { Owner } from "../owners.js";
import { showNear } from "../time.js";
import { html, useState } from "../view.js";
import {
  announce,
  Badge,
  Careful,
  Empty,
  Figures,
  linkTo,
  Loading,
  Meter,
  Missing,
  Page,
  Problem,
  prose,
  Search,
  Table,
  useAction,
} from "../widgets.js";
import { byName, counted, matches, number, showPlace, showResources, some, sum } from "../words.js";
import { Logs } from "./logs.js";

const STATES = {
  UNCLAIMED: ["", "Waiting"],
  CLAIMED: ["busy", "Starting"],
  RUNNING: ["warn", "Not ready"],
  CRASHED: ["bad", "Crashed"],
};

export const ServicesPage = ({ id }) => (id ? html`<${Service} guid=${id} />` : html`<${Services} />`);

const desired = (lrp) => lrp.desired_lrp.instances ?? 0;
const ready = (instances) => new Set(instances.filter((it) => it.ready).map(({ index }) => index)).size;
const crashes = (instances) => number(sum(instances, ({ crash_count }) => crash_count));
const needs = ({ muster, desired_lrp: { memory_mb } }) =>
  showResources({ ...muster?.resources, gpu: muster?.gpus, cpu: muster?.cpus, memory_mb });

function stateOf({ stopping, ready, state }) {
  const [tone, words] = stopping ? ["warn", "Stopping"] : ready ? ["good", "Ready"] : STATES[state];
  return html`<${Badge} tone=${tone}>${words}<//>`;
}

function Services() {
  const [query, setQuery] = useState("");
  const [lrps, instances] = [useRecords("lrps"), useRecords("instances")];
  if (!lrps || !instances) return html`<${Loading} />`;
  if (!lrps.length) {
    return html`<${Empty} page="Services" title="No services" command="muster apply web.yaml">
      Muster keeps a service's instances running, and replaces those that crash or lose their node.
    <//>`;
  }
  const byGuid = Map.groupBy(instances, ({ process_guid }) => process_guid);
  const of = (lrp) => byGuid.get(lrp.process_guid) ?? [];
  const columns = {
    Service: ({ process_guid }) =>
      html`<a class="clipped" href=${linkTo("services", process_guid)}>${process_guid}</a>`,
    Owner: ({ user }) => html`<${Owner} user=${user} />`,
    State: (lrp) => {
      const worst =
        of(lrp).find(({ state }) => state === "CRASHED") ?? of(lrp).find(({ ready }) => !ready) ?? of(lrp)[0];
      return worst && stateOf(worst);
    },
    Ready: (lrp) => {
      const words = `${number(ready(of(lrp)))} of ${number(desired(lrp))}`;
      return html`<${Meter} total=${desired(lrp)} parts=${[["good", ready(of(lrp))]]} label="${words} ready" /> ${words}`;
    },
    "Each asks for": needs,
    Nodes: (lrp) => some([...new Set(of(lrp).map(({ node_id }) => node_id))].filter(Boolean).sort(byName)),
    Crashes: (lrp) => crashes(of(lrp)),
  };
  const rows = lrps.filter(({ process_guid, user, domain }) => matches(query, process_guid, user, domain));
  rows.sort((a, b) => byName(a.process_guid, b.process_guid));
  return html`<${Page} title="Services" tools=${html`<${Search} label="Name or owner" value=${query} onChange=${setQuery} />`}>
    <${Table} label="Services" columns=${columns} rows=${rows} idOf=${({ process_guid }) => process_guid} />
  <//>`;
}

function Service({ guid }) {
  const [lrp, all, me] = [useRecord("lrps", guid), useRecords("instances"), useMe()];
  const [chosen, setChosen] = useState();
  const { run, refusal } = useAction();
  if (lrp === null || !all) return html`<${Loading} />`;
  if (!lrp) return html`<${Missing} noun="service" id=${guid} />`;
  const instances = all.filter(({ process_guid }) => process_guid === guid).sort((a, b) => a.index - b.index);
  const shown = me.owns(lrp) && (instances.find(({ id }) => id === chosen) ?? instances.find(({ node_id }) => node_id));
  const scale = (event) => {
    event.preventDefault();
    const count = +event.target.elements.count.value;
    run(async () => {
      await call("lrps.update", { process_guid: guid, update: { instances: count } });
      announce(`Now keeping ${counted(count, "instance")}`);
    });
  };
  const tools =
    me.owns(lrp) &&
    html`
    <form class="inline" onSubmit=${scale}>
      <input key=${desired(lrp)} name="count" type="number" min="0" required aria-label="Instances" defaultValue=${desired(lrp)} />
      <button>Scale</button>
    </form>
    <${Careful} words="Restart" title="Restart this service?" action=${() => call("lrps.restart", { process_guid: guid })}>
      Its instances are replaced in turn, as in an update.
    <//>
  `;
  const columns = {
    Instance: (it) =>
      me.owns(lrp) && it.node_id
        ? html`<button aria-pressed=${it === shown} aria-label="Output of ${it.index}" onClick=${() => setChosen(it.id)}>${it.index}</button>`
        : it.index,
    State: stateOf,
    Where: showPlace,
    Address: ({ address, ports }) => ports.map(({ host_port }) => `${address}:${host_port}`).join(", "),
    Since: ({ since_ms }) => showNear(since_ms),
    Crashes: ({ crash_count }) => crash_count,
    Why: (it) => prose(it.placement_error || it.reason || it.crash_reason),
  };
  const figures = [
    ["Ready", `${number(ready(instances))} of ${number(desired(lrp))}`],
    ["Crashes", crashes(instances)],
    ["Each asks for", needs(lrp) || "No fixed share"],
    ["Owner", html`<${Owner} user=${lrp.user} />`],
  ];
  return html`<${Page} within="Services" title=${guid} tools=${tools}>
    <${Problem} refusal=${refusal} />
    <${Figures} figures=${figures} />
    ${instances.length > 0 && html`<${Table} label="Instances" columns=${columns} rows=${instances} />`}
    ${shown && html`<${Logs} collection="instances" request=${{ id: shown.id }} />`}
  <//>`;
}

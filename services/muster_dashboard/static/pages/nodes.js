// Each machine and GPU now: who has it booked, and whether it is used.
import { useBookings } from "../calendar/bookings.js";
import { useRecords } from "../follow.js";
import { useColours } from "../owners.js";
import { showNear, useNow } from "../time.js";
import { classes, html, useMemo, useState } from "../view.js";
import { Badge, Empty, Figures, linkTo, Loading, Meter, Page, Search } from "../widgets.js";
import { byName, counted, gigabytes, gpusOf, isLiving, matches, number, showResources, sum } from "../words.js";

const STATES = { ALIVE: ["good", "Alive"], SUSPECT: ["warn", "Silent"], DEAD: ["bad", "Dead"], LEFT: ["", "Left"] };

export function NodesPage() {
  const [query, setQuery] = useState("");
  const [nodes, claims, uses] = ["nodes", "claims", "node_uses"].map((collection) => useRecords(collection));
  const [bookings, now, colourOf] = [useBookings(), useNow(), useColours()];
  const machines = useMemo(
    () => nodes && bookings && claims && survey(nodes, bookings, claims, uses ?? [], now),
    [nodes, bookings, claims, uses, Math.floor(now / 5000)],
  );
  if (!machines) return html`<${Loading} />`;
  if (!machines.length) {
    return html`<${Empty} page="Nodes" title="No machine has joined" command="muster node invite">
      Run the line that this prints on each machine. Its CPUs, memory and GPUs are detected.
    <//>`;
  }
  const living = machines.filter(({ node }) => isLiving(node));
  const gpus = living.flatMap((machine) => machine.gpus);
  const count = (test) => number(gpus.filter(test).length);
  const figures = [
    ["Nodes alive", `${number(living.length)} of ${number(machines.length)}`],
    ["GPUs", number(gpus.length)],
    ["Booked", count(({ booking }) => booking && !booking.maintenance)],
    ["In use", count(({ users }) => users.length)],
    [
      "Booked and idle",
      count(({ booking, users, isWatched }) => isWatched && booking && !booking.maintenance && !users.length),
    ],
    ["Free", count(({ booking, users, isClosed }) => !booking && !users.length && !isClosed)],
  ];
  const found = machines.filter(({ node, gpus }) => {
    const words = gpus.flatMap(({ device, booking, users }) => [device.model, booking?.user, ...users]);
    return matches(query, node.id, ...labelsOf(node), ...words);
  });
  return html`<${Page} title="Nodes" tools=${html`<${Search} label="Node, label, model or user" value=${query} onChange=${setQuery} />`}>
    <${Figures} figures=${figures} />
    <div class="machines">
      ${found.map((machine) => html`<${Machine} key=${machine.node.id} ...${machine} colourOf=${colourOf} />`)}
    </div>
    ${!found.length && html`<p class="faint">Nothing matches.</p>`}
  <//>`;
}

const labelsOf = (node) => Object.entries(node.labels).map((label) => label.join("="));

/** Return each node with the work that it holds, and each of its GPUs with its booking and its users. */
function survey(nodes, bookings, claims, uses, now) {
  const held = bookings.flatMap((booking) =>
    booking.allocations.filter((it) => it.start_ms <= now && now < it.end_ms).map((it) => ({ ...it, booking })),
  );
  const granted = claims.filter(({ state }) => state === "GRANTED");
  const [heldOn, grantedOn] = [held, granted].map((all) => Map.groupBy(all, ({ node_id }) => node_id));
  const seenOn = new Map(uses.map(({ id, gpus }) => [id, gpus]));
  const machines = nodes.map((node) => {
    const [holds = [], work = [], seen = []] = [heldOn, grantedOn, seenOn].map((byNode) => byNode.get(node.id));
    const gpus = gpusOf(node).map((device) => {
      const hold = holds.find(({ booking, devices }) => booking.maintenance || devices.includes(device.id));
      const use = seen.find(({ id }) => id === device.id);
      const claimed = work.filter(({ devices }) => devices.includes(device.id)).map(({ user }) => user);
      const running = use?.processes.map(({ user, account }) => user || account || "unknown") ?? [];
      const isClosed = device.draining || node.draining || !isLiving(node);
      return {
        // Without an agent's readings, nothing is known to be idle.
        isWatched: seenOn.has(node.id),
        device,
        booking: hold?.booking,
        until: hold?.end_ms,
        use,
        users: [...new Set([...claimed, ...running])],
        isClosed,
      };
    });
    return { node, work, gpus: gpus.sort((a, b) => byName(a.device.id, b.device.id)) };
  });
  return machines.sort((a, b) => !a.gpus.length - !b.gpus.length || byName(a.node.id, b.node.id));
}

function Machine({ node, work, gpus, colourOf }) {
  const [tone, state] = node.draining && node.state === "ALIVE" ? ["warn", "Draining"] : STATES[node.state];
  const models = [...Map.groupBy(gpus, ({ device }) => device.model || "GPU")].map(
    ([model, all]) => `${all.length} × ${model}`,
  );
  const about = [...models, showResources({ ...node.resources, gpu: gpus.length ? 0 : node.resources.gpu })];
  const cpus = sum(work, ({ resources }) => resources.cpu ?? 0);
  const cpuWords = `Work holds ${number(cpus)} of ${counted(node.resources.cpu ?? 0, "CPU")}`;
  return html`<section class="card machine" aria-label=${node.id}>
    <header><h2>${node.id}</h2><${Badge} tone=${tone}>${state}${node.ended_ms > 0 && ` since ${showNear(node.ended_ms)}`}<//></header>
    <p class="faint">${[...about, ...labelsOf(node)].filter(Boolean).join(" · ")}</p>
    <div class="gpus">${gpus.map((gpu) => html`<${Gpu} ...${gpu} colourOf=${colourOf} />`)}</div>
    ${
      node.resources.cpu > 0 &&
      node.runs_work &&
      html`<p class="cpus faint">
      ${cpuWords}<${Meter} total=${node.resources.cpu} parts=${[["busy", cpus]]} label=${cpuWords} />
    </p>`
    }
  </section>`;
}

function Gpu({ device, booking, until, use, users, isClosed, isWatched, colourOf }) {
  const intruder = use?.processes.find(({ in_way_of }) => in_way_of);
  const owner = booking?.maintenance ? undefined : booking?.user;
  const guests = users.filter((user) => user !== owner);
  const load = use?.utilization === undefined ? "in use" : `${use.utilization}% busy`;
  const doing = !users.length
    ? owner && (isWatched ? "idle" : "booked")
    : !owner
      ? `unbooked, ${load}`
      : guests.length
        ? `used by ${guests.join(", ")}`
        : load;
  const who = owner ?? (users.join(", ") || (booking ? "maintenance" : isClosed ? "closed" : "free"));
  const facts = [
    `GPU ${device.id}: ${device.model}`,
    booking && `${owner ? `Booked by ${owner}` : "Maintenance"} until ${showNear(until)}`,
    use && `${gigabytes(use.memory_used_mb)} of ${gigabytes(device.memory_mb)} used`,
    ...(use?.processes ?? []).map(
      ({ pid, user, account, tree_id }) =>
        `PID ${pid} of ${user || account}${tree_id ? "" : ", started outside Muster"}`,
    ),
  ];
  const trouble =
    use?.fault || (intruder && `${intruder.user || intruder.account}'s PID ${intruder.pid} is in the way`);
  return html`<${booking ? "a" : "div"} href=${booking && linkTo("calendar", booking.id)} title=${facts.filter(Boolean).join("\n")}
    class=${classes("gpu", owner && "booked", users.length && "used", trouble && "bad")}
    style=${(owner ?? users[0]) && colourOf(owner ?? users[0])}>
    <span><small>${device.id}</small><b>${who}</b></span>
    <small>${trouble || doing}</small>
    ${users.length > 0 && html`<i style=${{ width: `${use?.utilization ?? 100}%` }} />`}
  <//>`;
}

// A graph's steps as boxes and curves, from left to right.
import { classes, html, useEffect, useLayoutEffect, useMemo, useRef, useState } from "../view.js";

// Laying out more than this would hold the page up for seconds.
export const MOST_DRAWN = { steps: 300, edges: 600 };

const BOX = { width: 150, height: 44 };

export const nameOf = ({ step }) => step.name.replace(/ \(node \d+\)$/, "");
const numberOf = ({ id }) => String(+id.slice(id.lastIndexOf("/") + 1));

/** `states` maps a task's state to its tone and its words. */
export function Drawing({ tasks, states, chosen, onChoose }) {
  const [dagre, setDagre] = useState();
  useEffect(() => void import("../vendor/dagre.js").then(setDagre), []);
  // A run gains steps while it uploads, and never changes them.
  const graph = useMemo(() => dagre && tasks.length && layOut(dagre, tasks), [dagre, tasks.length]);
  const frame = useRef();
  // A wide run has its first steps halfway down.
  useLayoutEffect(() => {
    if (graph?.node?.("0")) frame.current.scrollTop = graph.node("0").y - frame.current.clientHeight / 2;
  }, [graph]);
  if (!graph) return null;
  const { width, height } = graph.graph();
  const box = (task) => {
    const { x, y } = graph.node(numberOf(task));
    const [tone, words] = states[task.state];
    const style = { left: x - BOX.width / 2, top: y - BOX.height / 2, ...BOX };
    return html`<button key=${task.id} class=${classes("step", tone)} style=${inPixels(style)} title=${task.step.name}
      aria-pressed=${task === chosen} onClick=${() => onChoose(task.id)}>
      <b>${nameOf(task)}</b><small>${task.step.use === "REUSE" ? "Reused" : words}</small>
    </button>`;
  };
  return html`<div class="card drawing" ref=${frame}>
    <div style=${inPixels({ width, height })}>
      <svg width=${width} height=${height} aria-hidden="true">
        ${graph.edges().map((edge) => html`<path d=${curve(graph, edge)} />`)}
      </svg>
      ${tasks.map(box)}
    </div>
  </div>`;
}

const inPixels = (lengths) => Object.fromEntries(Object.entries(lengths).map(([name, px]) => [name, `${px}px`]));

function layOut(dagre, tasks) {
  const graph = new dagre.graphlib.Graph().setGraph({
    rankdir: "LR",
    nodesep: 14,
    ranksep: 56,
    marginx: 4,
    marginy: 4,
  });
  for (const task of tasks) graph.setNode(numberOf(task), { ...BOX });
  for (const task of tasks) {
    for (const need of task.step.needs)
      if (graph.hasNode(String(need))) graph.setEdge(String(need), numberOf(task), {});
  }
  dagre.layout(graph);
  return graph;
}

/** Return a path from one box's right side to the next one's left, through the gaps that the layout left for it. */
function curve(graph, edge) {
  const [from, to] = [graph.node(edge.v), graph.node(edge.w)];
  const gaps = graph
    .edge(edge)
    .points.slice(1, -1)
    .filter((_, index) => index % 2);
  const through = gaps.flatMap(({ x, y }) => [
    { x: x - BOX.width / 2, y },
    { x: x + BOX.width / 2, y },
  ]);
  const points = [{ x: from.x + BOX.width / 2, y: from.y }, ...through, { x: to.x - BOX.width / 2, y: to.y }];
  const bend = ({ x, y }, index) => {
    const last = points[index];
    return `C${(last.x + x) / 2},${last.y} ${(last.x + x) / 2},${y} ${x},${y}`;
  };
  return `M${points[0].x},${points[0].y}${points.slice(1).map(bend).join("")}`;
}

// How counts, resources and devices are put into words.

const NUMBERS = new Intl.NumberFormat(undefined, { maximumFractionDigits: 3 });

export const byName = new Intl.Collator(undefined, { numeric: true }).compare;
export const number = (value) => NUMBERS.format(value);
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const gigabytes = (megabytes) => `${number(Math.round(megabytes / 102.4) / 10)} GB`;
export const capitalised = (text) => text.replace(/^[a-z](?=[a-z]*(?: |$))/, (letter) => letter.toUpperCase());
export const gpusOf = (node) => node.devices.filter(({ kind }) => kind === "gpu");
export const isLiving = (node) => node.state === "ALIVE" || node.state === "SUSPECT";
export const sum = (items, amount) => items.reduce((total, item) => total + amount(item), 0);

export function showResources(resources) {
  const { gpu, cpu, memory_mb, ...others } = resources;
  const usual = [gpu && counted(gpu, "GPU"), cpu && counted(cpu, "CPU"), memory_mb && gigabytes(memory_mb)];
  const rest = Object.entries(others).map(([name, amount]) => `${number(amount)} ${name}`);
  return [...usual, ...rest].filter(Boolean).join(", ");
}

/** Return a node and its devices, such as "n1, GPUs 0–3, 6". */
export function showPlace({ node_id, devices }) {
  const runs = [];
  for (const id of devices.toSorted(byName)) {
    if (runs.length && id === String(+runs.at(-1).at(-1) + 1)) runs.at(-1).push(id);
    else runs.push([id]);
  }
  const ids = runs.map((run) => (run.length > 1 ? `${run[0]}–${run.at(-1)}` : run[0])).join(", ");
  return devices.length ? `${node_id}, GPU${devices.length > 1 ? "s" : ""} ${ids}` : node_id;
}

/** Join the first few of some things, and count the rest. */
export function some(things, most = 4) {
  return things.slice(0, most).join("; ") + (things.length > most ? ` and ${number(things.length - most)} more` : "");
}

/** Return an argument as a shell must be given it. */
export const quoted = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** Return whether any of some texts contains what was typed into a search box. */
export function matches(query, ...texts) {
  const wanted = query.trim().toLowerCase();
  return texts.some((text) => text?.toLowerCase().includes(wanted));
}

// The dialog that makes or changes a booking. A dry run shows the planner's answer before anything is done.
import { call } from "../cluster.js";
import { useMe, useRecords } from "../follow.js";
import { now, showDuration, showSpan, showTime, toInput } from "../time.js";
import { html, useEffect, useState } from "../view.js";
import { announce, Dialog, Problem, useAction } from "../widgets.js";
import { counted, showPlace, some, sum } from "../words.js";
import { isPool } from "./layout.js";
import { callFor, extent, nextOccurrence, REPEATS } from "./requests.js";

const TYPING_MS = 150;
const RESOURCES = new Map(Object.entries({ gpu: "GPUs", cpu: "CPUs", memory_mb: "Memory (MB)" }));

export function BookingForm({ initial, places, onDone, onClose }) {
  const [draft, setDraft] = useState({ name: "", isExact: true, times: 4, ...initial });
  const action = useAction();
  const verdict = useVerdict(draft);
  const me = useMe();
  const change = (fields) => (action.forget(), setDraft((old) => ({ ...old, ...fields })));
  const { booking } = draft;
  const onSubmit = (event) => {
    event.preventDefault();
    action.run(async () => {
      const made = callFor(draft);
      if (!made) return onClose();
      const { reservation } = await call(...made);
      announce(`${booking ? "Changed to" : "Booked"} ${summary(reservation)}`);
      onDone(reservation);
    });
  };
  const form = { draft, change };
  return html`<${Dialog} title=${booking ? "Change booking" : "New booking"} onClose=${onClose}>
    <form onSubmit=${onSubmit} novalidate>
      ${!booking && html`<label>Name<input autofocus placeholder="Optional; everyone can read it" ...${bind(form, "name")} /></label>`}
      ${draft.shares ? html`<${Shares} ...${form} />` : !booking && html`<${Amounts} ...${form} places=${places} />`}
      <${Times} ...${form} />
      ${!booking && html`<${Options} ...${form} me=${me} />`}
      <${Verdict} ...${verdict} refusal=${action.refusal ?? verdict.refusal} change=${change} />
      <footer>
        <button type="button" onClick=${onClose}>Discard</button>
        <button class="primary" autofocus=${!!booking} aria-busy=${action.isBusy}>${booking ? "Save" : "Book"}</button>
      </footer>
    </form>
  <//>`;
}

function bind({ draft, change }, field) {
  return { value: draft[field] ?? "", onInput: ({ target }) => change({ [field]: target.value }) };
}

function Shares({ draft, change }) {
  const chosen = draft.shares.map(({ place, gpus }) =>
    showPlace({ node_id: place.name, devices: gpus.map(({ id }) => id) }),
  );
  const count = sum(draft.shares, ({ gpus }) => gpus.length);
  return html`<div class="shares">
    <p><b>${counted(count, "GPU")}</b>${`: ${some(chosen)}`}</p>
    <label class="check">
      <input type="checkbox" checked=${!draft.isExact} onChange=${({ target }) => change({ isExact: !target.checked })} />
      Any others of the same model will do
    </label>
  </div>`;
}

function Amounts({ draft, change, places }) {
  const plans = [...new Set(places.map(({ plan }) => plan))].filter((plan) => !isPool(plan));
  const anywhere = (plan) => ({ plan, words: plan.name === "default" ? "Any node" : `Any node of ${plan.name}` });
  const there = (place) => ({ place, plan: place.plan, words: place.node ? place.name : `Pool ${place.name}` });
  const choices = [...plans.map(anywhere), ...places.filter(({ node }) => node?.state !== "LEFT").map(there)];
  const chosen = choices.findIndex(
    ({ place, plan }) => place?.key === draft.place?.key && plan.name === draft.plan.name,
  );
  const within = ({ place, plan }) =>
    place ? [place] : places.filter((each) => each.node && each.plan.name === plan.name);
  const models = [...new Set(within(draft).flatMap(({ gpus }) => gpus.map(({ model }) => model)))].filter(Boolean);
  const move = ({ target }) => {
    const { place, plan } = choices[target.value];
    change({ place, plan, model: "", amounts: firstAmounts(within({ place, plan })) });
  };
  const amount = (name) => html`<label key=${name}>
    ${RESOURCES.get(name) ?? name}
    <input type="number" min="0" step=${name === "gpu" ? 1 : "any"} value=${draft.amounts[name]}
      onInput=${({ target }) => change({ amounts: { ...draft.amounts, [name]: target.value } })} />
  </label>`;
  return html`
    <div class="fields">
      <label>Where<select value=${chosen} onChange=${move}>
        ${choices.map(({ words }, index) => html`<option value=${index}>${words}</option>`)}
      </select></label>
      ${
        models.length > 1 &&
        html`<label>GPU model<select ...${bind({ draft, change }, "model")}>
        <option value="">Any</option>
        ${models.map((model) => html`<option value=${model}>${model}</option>`)}
      </select></label>`
      }
    </div>
    <div class="fields narrow">${Object.keys(draft.amounts).map(amount)}</div>
  `;
}

/** Return a field for each resource that some places have, with 1 in the first. */
export function firstAmounts(places, { without } = {}) {
  const had = new Set(places.flatMap(({ resources }) => Object.keys(resources).filter((name) => resources[name])));
  const names = [...new Set([...RESOURCES.keys(), ...had])].filter((name) => had.has(name) && name !== without);
  return Object.fromEntries(names.map((name, index) => [name, index ? "" : 1]));
}

function Times({ draft, change }) {
  const { start, end, booking } = draft;
  const hasBegun = booking?.state === "BOOKED" && extent(booking.allocations).start <= now();
  const read = ({ target }) => +new Date(target.value);
  return html`<div class="fields">
    <label>From<input type="datetime-local" max="9999-12-31T00:00" value=${toInput(start)} disabled=${hasBegun}
      onChange=${(event) => change({ start: read(event), end: read(event) + (end - start) || end })} /></label>
    <label>Until<input type="datetime-local" max="9999-12-31T00:00" value=${toInput(end)}
      onChange=${(event) => change({ end: read(event) })} /></label>
  </div>`;
}

function Options({ me, ...form }) {
  const members = useRecords("users").filter(({ role, revoked }) => ["admin", "member"].includes(role) && !revoked);
  return html`<div class="fields narrow">
    <label>Repeat<select ...${bind(form, "repeat")}>
      ${Object.entries(REPEATS).map(([value, { words }]) => html`<option value=${value}>${words}</option>`)}
    </select></label>
    ${form.draft.repeat && html`<label>Times in all<input type="number" min="1" ...${bind(form, "times")} /></label>`}
    ${
      me.role === "admin" &&
      html`<label>For<select ...${bind(form, "user")}>
      ${members.map(({ id }) => html`<option value=${id === me.user ? "" : id}>${id}</option>`)}
    </select></label>`
    }
  </div>`;
}

function Verdict({ reply, refusal, slot, isUnchanged, change }) {
  if (refusal) {
    const take = () => change({ start: slot.start_ms, end: slot.end_ms });
    return html`<${Problem} refusal=${refusal}>
      ${slot && html`<button type="button" onClick=${take}>Take the next free slot: ${showTime(slot.start_ms)}</button>`}
    <//>`;
  }
  if (!reply)
    return html`<div class="note" role="status"><p>${isUnchanged ? "Nothing is changed yet." : "Checking…"}</p></div>`;
  const moved = reply.moved_ids.length;
  return html`<div class="note good" role="status">
    <p><b>It fits: </b>${summary(reply.reservation)}</p>
    ${moved > 0 && html`<p>${counted(moved, "flexible booking")} would move to make room.</p>`}
  </div>`;
}

function summary(booking) {
  const parts = nextOccurrence(booking);
  const { start, end } = extent(parts);
  const where = some(parts.map((part) => showPlace(part) || `pool ${booking.plan}`));
  return `${where}, ${showSpan(start, end)} (${showDuration(end - start)})`;
}

function useVerdict(draft) {
  const [verdict, setVerdict] = useState({});
  useEffect(() => {
    let isCurrent = true;
    const timer = setTimeout(() => tryOut(draft).then((found) => isCurrent && setVerdict(found)), TYPING_MS);
    return () => ((isCurrent = false), clearTimeout(timer));
  }, [draft]);
  return verdict;
}

async function tryOut(draft) {
  let name, request;
  try {
    [name, request] = callFor(draft) ?? [];
    return name ? { reply: await call(name, { ...request, dry_run: true }) } : { isUnchanged: true };
  } catch (refusal) {
    const mayFitLater = ["no_capacity", "over_quota"].includes(refusal.code) && !draft.booking && !draft.user;
    if (!mayFitLater || request.repeat) return { refusal };
    const { plan, arrival_ms, stages } = request;
    const found = await call("reservations.free", { plan, arrival_ms, stages, limit: 1 }).catch(() => null);
    return { refusal, slot: found?.slots[0] };
  }
}

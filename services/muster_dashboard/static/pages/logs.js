// The end of what a job or an instance has printed, followed as it grows.
import { callOnce, pause } from "../cluster.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "../view.js";
import { prose } from "../widgets.js";

const TAIL_BYTES = 128 * 1024;
// Short, since a poll whose agent was killed is not answered at all.
const WAIT_MS = 3000;
const FRAME_MS = 100;
const ESCAPES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)?)/g;

/** `last` stands in for a stream that its node no longer has. */
export function Logs({ collection, request, last = {} }) {
  const [out, err] = ["STDOUT", "STDERR"].map((stream) => useTail(`${collection}.read_output`, { ...request, stream }));
  const withLast = (tail, text) => (tail.refusal && !tail.text && text ? { ...tail, text, isCut: true } : tail);
  const errors = withLast(err, last.last_stderr);
  return html`
    <${Pane} title="Output" ...${withLast(out, last.last_stdout)} />
    ${errors.text && html`<${Pane} title="Standard error" ...${errors} />`}
  `;
}

function Pane({ title, text, isCut, isComplete, refusal }) {
  const pane = useRef();
  const isAtEnd = useRef(true);
  useLayoutEffect(() => void (isAtEnd.current && (pane.current.scrollTop = pane.current.scrollHeight)), [text]);
  const onScroll = ({ target }) => (isAtEnd.current = target.scrollHeight - target.scrollTop - target.clientHeight < 8);
  const state = refusal ? prose(refusal.message) : isComplete ? "" : "Live";
  return html`<section class="log">
    <header><h2>${title}</h2><small>${isCut && prose("only the end is shown; `muster logs` has the rest")} ${state}</small></header>
    <pre ref=${pane} tabindex="0" role="group" aria-label=${title} onScroll=${onScroll}>
      ${asOnTerminal(text) || html`<span class="faint">${isComplete ? "Nothing was printed." : "Nothing yet."}</span>`}
    </pre>
  </section>`;
}

/** Drop colours and cursor moves, and keep only the last state of a progress bar. */
function asOnTerminal(text) {
  const lines = text.replace(ESCAPES, "").split("\n");
  return lines.map((line) => line.split("\r").findLast(Boolean) ?? "").join("\n");
}

function useTail(name, request) {
  const [tail, setTail] = useState({ text: "" });
  useEffect(() => {
    const reading = new AbortController();
    setTail({ text: "" });
    follow(name, request, reading.signal, setTail);
    return () => reading.abort();
  }, [name, JSON.stringify(request)]);
  return tail;
}

async function follow(name, request, signal, show) {
  let [offset, size, text, isCut, isComplete] = [0, undefined, "", false, false];
  let decoder = new TextDecoder();
  while (!isComplete) {
    let refusal;
    try {
      size ??= (await callOnce(name, { ...request, limit: 1 })).size;
      const from = Math.max(offset, size - TAIL_BYTES);
      const range = await callOnce(name, { ...request, offset: from, limit: TAIL_BYTES, wait_ms: WAIT_MS });
      if (range.offset > offset) [text, decoder] = ["", new TextDecoder()];
      const bytes = Uint8Array.from(atob(range.data), (letter) => letter.charCodeAt());
      text += decoder.decode(bytes, { stream: true });
      isCut ||= range.offset > offset || text.length > TAIL_BYTES;
      [offset, size, text] = [range.offset + bytes.length, range.size, text.slice(-TAIL_BYTES)];
      isComplete = range.complete && offset >= size;
    } catch (error) {
      refusal = error;
    }
    if (signal.aborted) return;
    show({ text, isCut, isComplete, refusal });
    if (refusal && !refusal.isTemporary && refusal.code !== "conflict") return;
    await pause(refusal ? undefined : FRAME_MS);
  }
}

// The page's connection to the cluster. Its calls are those of docs/api.md, made as the user who signed in.
import { setClock } from "./time.js";
import { Observed } from "./view.js";

// Not a cookie: a browser would send that to every other server on this host, and along with other sites' requests.
const SESSION = "muster.session";
const RETRY_MS = 5000;
const PAUSE_MS = 500;

/** `state` is `connecting`, `open`, `lost` or `signed-out`. The rest is the server's greeting, or a `refusal`. */
export const connection = new Observed({ state: "connecting" });

let socket = null;
let lastId = 0;
const unanswered = new Map();

export class Refusal extends Error {
  constructor({ code, message, fix = "" }) {
    super(message);
    Object.assign(this, { code, fix });
  }

  get isTemporary() {
    return this.code === "unavailable" || this.code === "busy";
  }
}

const cutOff = () => new Refusal({ code: "unavailable", message: "the dashboard cannot be reached" });
export const pause = (ms = PAUSE_MS) => new Promise((resume) => setTimeout(resume, ms));

/** Make a call, and repeat it for a while if the cluster is away. Its request id keeps a write from happening twice. */
export async function call(name, request = {}) {
  const requestId = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const giveUp = performance.now() + RETRY_MS;
  for (;;) {
    try {
      return await callOnce(name, request, requestId);
    } catch (refusal) {
      if (!refusal.isTemporary || performance.now() > giveUp) throw refusal;
      await pause();
    }
  }
}

export function callOnce(name, request, requestId = "") {
  return new Promise((resolve, reject) => {
    if (connection.value.state !== "open") return reject(cutOff());
    unanswered.set(++lastId, { resolve, reject });
    socket.send(JSON.stringify({ id: lastId, name, request, request_id: requestId }));
  });
}

export async function signIn({ user, password }) {
  await redeem((await post("api/tickets", { user, password })).ticket);
}

export function signOut(refusal) {
  localStorage.removeItem(SESSION);
  // Loading afresh forgets all that the last user could see.
  if (connection.value.user) location.reload();
  else connection.set({ state: "signed-out", refusal });
}

export async function start() {
  const ticket = () => location.hash.match(/^#ticket=(.*)/)?.[1];
  addEventListener("hashchange", () => ticket() && location.reload());
  addEventListener("storage", ({ key }) => key === SESSION && location.reload());
  const given = ticket();
  if (given === undefined) return connect();
  history.replaceState(null, "", location.pathname);
  await redeem(given).catch((refusal) => connect(refusal));
}

async function redeem(ticket) {
  localStorage.setItem(SESSION, (await post("api/sessions", { ticket })).session);
  connect();
}

async function post(path, body) {
  const reply = await fetch(path, { method: "POST", body: JSON.stringify(body) })
    .then((response) => response.json())
    .catch(() => Promise.reject(cutOff()));
  if (reply.error) throw new Refusal(reply.error);
  return reply;
}

function connect(whyNoSession) {
  const session = localStorage.getItem(SESSION);
  if (!session) return signOut(whyNoSession);
  socket = new WebSocket(new URL("api/socket", location.href).href.replace(/^http/, "ws"));
  socket.onopen = () => socket.send(JSON.stringify({ session }));
  socket.onmessage = ({ data }) => receive(JSON.parse(data));
  socket.onclose = () => {
    for (const { reject } of unanswered.values()) reject(cutOff());
    unanswered.clear();
    if (connection.value.state === "signed-out") return;
    connection.set({ ...connection.value, state: "lost" });
    setTimeout(connect, PAUSE_MS);
  };
}

function receive(frame) {
  if (frame.id) {
    const { resolve, reject } = unanswered.get(frame.id);
    unanswered.delete(frame.id);
    if (frame.ok) resolve(frame.reply);
    else reject(new Refusal(frame.reply.error));
  } else if (frame.user) {
    setClock(frame.now_ms);
    connection.set({ ...frame, state: "open" });
  } else if (frame.error.code === "forbidden") {
    signOut(new Refusal(frame.error));
  }
}

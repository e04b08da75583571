// Joins a Muster cluster, keeps a heartbeat going, wins an election and follows a watch, with the official
// NATS client and nothing of Muster's.
//
//   npm ci
//   node elect.js CONTEXT_FILE NODE_ID [EVENTS]
//
// It leaves after EVENTS node events, or on Ctrl-C. Start two, and the second is elected when the first ends.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, headers } from "@nats-io/transport-node";

const [contextFile, id, events = Infinity] = process.argv.slice(2);
const context = JSON.parse(readFileSync(contextFile));
const nats = await connect({
  servers: context.url.split(","),
  user: context.user,
  pass: context.password,
  tls: context.ca ? { caFile: context.ca } : undefined,
  maxReconnectAttempts: -1,
});

// One request id for all attempts makes it safe to retry whatever was not refused outright.
async function call(name, body = {}) {
  const options = { headers: headers(), timeout: 2000 + (body.wait_ms ?? 0) };
  options.headers.set("Muster-Request-Id", randomUUID());
  for (;;) {
    const answer = await nats.request(`muster.v1.${name}`, JSON.stringify(body), options).catch(() => null);
    const reply = answer?.json();
    if (reply && !reply.error) return reply;
    if (reply && !["busy", "unavailable"].includes(reply.error.code)) {
      throw Object.assign(new Error(`${reply.error.message}. ${reply.error.fix}`), { code: reply.error.code });
    }
    await sleep(200);
  }
}

async function leave() {
  // The lease is tied to this node, so it ends too.
  await call("nodes.unregister", { id, incarnation });
  await nats.close();
  process.exit();
}

const { incarnation, ttl_ms } = (await call("nodes.register", { id, resources: { cpu: 1 }, ttl_ms: 6000 })).node;
console.log(`joined as ${id}, incarnation ${incarnation}`);
process.on("SIGINT", leave);
// If this is ever refused as `fenced`, the program ends: the cluster has given it up for dead.
setInterval(() => call("nodes.heartbeat", { id, incarnation }), ttl_ms / 6);

// The ticket keeps our place in line from one wait to the next.
const bid = { name: "leader", holder: id, ttl_ms, node_id: id, incarnation, ticket: randomUUID(), wait_ms: 10_000 };
let lease;
while (!lease) {
  ({ lease } = await call("leases.acquire", bid).catch((error) => (error.code === "conflict" ? {} : Promise.reject(error))));
}
console.log(`elected, with token ${lease.token}`);
setInterval(() => call("leases.renew", { name: lease.name, token: lease.token }), ttl_ms / 4);

// List, then watch from the list's revision: no change is missed.
let { nodes, revision } = await call("nodes.list");
console.log(`${nodes.length} nodes at revision ${revision}`);
for (let seen = 0; seen < events; ) {
  const reply = await call("nodes.watch", { after_revision: revision, wait_ms: 10_000 });
  for (const event of reply.events) console.log(`${event.revision} ${event.kind} ${event.id}`);
  seen += reply.events.length;
  revision = reply.revision;
}
await leave();

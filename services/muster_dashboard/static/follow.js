// Keeps a collection current in the page: one list, and from then on its watch.
import { callOnce, connection, pause } from "./cluster.js";
import { Observed, useObserved } from "./view.js";

// A service that is killed leaves its watches unanswered, so this is also how long that may go unnoticed.
const WAIT_MS = 10_000;
// Changes that come faster than this are drawn together.
const FRAME_MS = 100;
const FULL_REPLY = 1000;

/** By the name of each collection that is on show and out of date: why. */
export const outages = new Observed(new Map());

const followers = new Map();

/**
 * Return a collection's records, or null until all have come. With `lists`, it starts from those that any of these
 * filters finds, and gains each that changes later; only a lone list's `prefix` keeps others out for good. `list` gets a page.
 */
export function useRecords(collection, lists = [{}], list = (request) => callOnce(`${collection}.list`, request)) {
  const key = JSON.stringify([collection, lists]);
  if (!followers.has(key)) followers.set(key, new Follower(collection, lists, list));
  return useObserved(followers.get(key));
}

/** Return one record: null until it has come, and undefined if there is none. */
export function useRecord(collection, id) {
  const records = useRecords(collection, [{ prefix: id }]);
  return records && records.find((record) => idOf(record) === id);
}

// A record's first field is its id.
const idOf = (record) => Object.values(record)[0];

/** Return the user who is signed in, with what their role allows. The services enforce it; this only hides buttons. */
export function useMe() {
  const { user } = useObserved(connection);
  const role = useRecords("users")?.find(({ id }) => id === user)?.role;
  const mayWrite = role === "admin" || role === "member";
  return { user, role, mayWrite, owns: (record) => role === "admin" || (mayWrite && record.user === user) };
}

/** It rests while nothing draws it, and then resumes from its revision. */
class Follower extends Observed {
  #records = new Map();
  #revision = null;
  #isRunning = false;

  constructor(collection, lists, list) {
    super(null);
    Object.assign(this, { collection, lists, list });
  }

  subscribe(listener) {
    const unsubscribe = super.subscribe(listener);
    if (!this.#isRunning) this.#run();
    return unsubscribe;
  }

  async #run() {
    this.#isRunning = true;
    while (this.listeners.size) {
      try {
        await (this.#revision === null ? this.#list() : this.#watch());
        this.#report(null);
      } catch (refusal) {
        if (refusal.code === "too_old") this.#revision = null;
        else this.#report(refusal);
        await pause();
      }
    }
    this.#report(null);
    this.#isRunning = false;
  }

  async #list() {
    const records = new Map();
    const read = async (filters) => {
      let page = { next_page_token: "" };
      do {
        page = await this.list({ ...filters, page_token: page.next_page_token });
        for (const record of page[this.collection]) records.set(idOf(record), record);
      } while (page.next_page_token);
      return page.revision;
    };
    this.#revision = Math.min(...(await Promise.all(this.lists.map(read))));
    this.#records = records;
    this.set([...records.values()]);
  }

  async #watch() {
    // After an outage, an answer at once is what shows that it is over.
    const wait_ms = outages.value.has(this.collection) ? 0 : WAIT_MS;
    const prefix = this.lists.length === 1 ? this.lists[0].prefix : undefined;
    const reply = await callOnce(`${this.collection}.watch`, { after_revision: this.#revision, wait_ms, prefix });
    for (const event of reply.events) {
      if (event.kind === "removed") this.#records.delete(event.id);
      else this.#records.set(event.id, event[this.collection.replace(/s$/, "")]);
    }
    this.#revision = reply.revision;
    if (!reply.events.length) return;
    this.set([...this.#records.values()]);
    if (reply.events.length < FULL_REPLY) await pause(FRAME_MS);
  }

  #report(refusal) {
    const known = new Map(outages.value);
    if (refusal) outages.set(known.set(this.collection, refusal));
    else if (known.delete(this.collection)) outages.set(known);
  }
}

// Each owner's colour, the same on every page and for every viewer.
import { useRecords } from "./follow.js";
import { html, useMemo } from "./view.js";

// Ordered so that each is far from those before it. Later rounds fall between them.
const HUES = [255, 55, 150, 335, 195, 95, 295, 20, 125, 225];

/** Return a function from a user's name to the style that colours what is theirs. */
export function useColours() {
  const users = useRecords("users");
  return useMemo(() => {
    const people = (users ?? []).filter(({ role }) => role !== "node").toSorted((a, b) => a.added_ms - b.added_ms);
    const places = new Map(people.map(({ id }, place) => [id, place]));
    return (user) => {
      const place = places.get(user) ?? [...user].reduce((hash, letter) => (hash * 31 + letter.charCodeAt()) % 997, 0);
      return { "--hue": HUES[place % HUES.length] + 17 * Math.floor(place / HUES.length) };
    };
  }, [users]);
}

export function Owner({ user }) {
  return html`<span class="owner" style=${useColours()(user)}>${user}</span>`;
}

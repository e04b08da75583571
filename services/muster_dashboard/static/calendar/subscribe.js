import { connection } from "../cluster.js";
import { html, useState } from "../view.js";
import { Choice, Dialog } from "../widgets.js";

export function Subscribe({ onClose }) {
  const [whose, setWhose] = useState("mine");
  const { user, feed, is_personal } = connection.value;
  const query = new URLSearchParams({ ...(whose === "mine" && { user }), key: feed });
  const address = new URL(`calendar.ics?${query}`, location.href).href;
  const options = { mine: "My bookings", all: "All bookings" };
  return html`<${Dialog} title="Subscribe in your calendar" onClose=${onClose}>
    <${Choice} label="Whose bookings" options=${options} value=${whose} onChange=${setWhose} />
    <label>Address<input readonly value=${address} onFocus=${({ target }) => target.select()} /></label>
    <p class="faint">
      Add it to a calendar program that can reach this host. Whoever has it can read all bookings, and change none.
      ${is_personal ? " It works until the command that serves this page ends." : " It works for as long as your login does."}
    </p>
    <footer><a class="button" href=${address} download="muster.ics">Download once</a></footer>
  <//>`;
}

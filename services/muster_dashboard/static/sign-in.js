import { Refusal, signIn } from "./cluster.js";
import { html } from "./view.js";
import { Problem, useAction } from "./widgets.js";

const MOST_BYTES = 64 * 1024;

export function SignIn({ refusal }) {
  const action = useAction();
  const onChange = ({ target }) =>
    action.run(async () => {
      const [file] = target.files;
      target.value = "";
      await signIn(await readContext(file));
    });
  return html`<main class="sign-in">
    <h1><img src="icon.svg" alt="" />Muster</h1>
    <${Problem} refusal=${action.refusal ?? refusal} />
    <p>To sign in, run this in a terminal:</p>
    <code>muster dashboard</code>
    <label>Or choose your context file<input type="file" accept=".json" onChange=${onChange} /></label>
  </main>`;
}

async function readContext(file) {
  const bytes = new Uint8Array(await file.slice(0, MOST_BYTES).arrayBuffer());
  // Windows tools save text as UTF-16, and mark it so.
  const encoding = { 255: "utf-16le", 254: "utf-16be" }[bytes[0]] ?? "utf-8";
  let cause = "it has no user and password";
  try {
    const context = JSON.parse(new TextDecoder(encoding).decode(bytes));
    if (typeof context?.user === "string" && typeof context.password === "string") return context;
  } catch {
    cause = "it is not JSON";
  }
  const fix = "An admin makes one with `muster user add NAME --output FILE`.";
  throw new Refusal({ code: "invalid", message: `the file ${file.name} is not a context: ${cause}`, fix });
}

// Loads the WASM and wakes each island. It is a file because the content security policy allows no inline script.
import * as app from "./islands/app.js";

await app.default();
app.hydrate();
for (const island of document.querySelectorAll("leptos-island")) {
  app[island.getAttribute("data-component")](island);
}
// Leptos starts an island's effects, and with them its listeners, on the next tick.
setTimeout(() => document.documentElement.classList.add("islands"));

// The controls, the keys and the address. The address holds the whole view, so that it can be sent.
const CONTROLS = ["functions", "library", "variants", "show", "missing"];
let showsTotals = false, isKeyHeld = false;

function currentView() {
  const read = (control) => (control.type === "checkbox" ? (control.checked ? "1" : "") : control.value);
  return Object.fromEntries(CONTROLS.map((id) => [id, read(byId(id))]));
}

function writeAddress() {
  if (isKeyHeld) return; // Browsers limit how often an address may change.
  const { picked } = shown;
  const state = { ...currentView(), pick: picked?.name, in: picked?.library, sizes: showsTotals && "1" };
  const hash = new URLSearchParams(Object.entries(state).filter(([, setting]) => setting));
  history.replaceState(null, "", `#${hash}`);
}

function readAddress() {
  const state = new URLSearchParams(location.hash.slice(1));
  for (const control of CONTROLS.map(byId)) {
    if (control.type === "checkbox") control.checked = state.has(control.id);
    else control.value = state.get(control.id) ?? "";
    if (control.selectedIndex < 0) control.selectedIndex = 0;
  }
  shown.picked = rows.find((row) => row.name === state.get("pick") && row.library === state.get("in"));
  showsTotals = state.has("sizes");
  update();
}

function legend(measure) {
  if (!measure) return "\u25cf available";
  if (!(measure in COSTS)) return MEASURES[measure];
  return `${COSTS[measure]} at -O2, with all that the function calls; + at least; \u2013 not measured by devlibs verify`;
}

function update() {
  const view = currentView(), found = rowsOf(view), columns = variantsOf(view);
  byId("status").textContent =
    `${grouped(found.length)} of ${grouped(rows.length)} functions, ${columns.length} of ${variants.length} variants. ` +
    `${legend(view.show)}; \u2715 left out. Pick a row for reasons and costs.`;
  byId("empty").textContent = found.length ? "" : whyEmpty(view);
  viewport.scrollTop = 0;
  showMatrix(found, columns, view.show);
  pick(found.includes(shown.picked) ? shown.picked : null, showsTotals);
}

function pick(row, totals = false) {
  if (row !== shown.picked) byId("figures").scrollTop = 0;
  [shown.picked, showsTotals] = [row, totals && !row];
  panel.hidden = !row && !showsTotals;
  byId("copy").hidden = !row;
  if (row) showFunction(row, shown.columns);
  else if (showsTotals) showTotals(byId("library").value, shown.columns);
  if (row) reveal(shown.rows.indexOf(row));
  else draw();
  writeAddress();
}

// The picked row while it is in view, else the first that is.
function rowInHand() {
  const position = shown.rows.indexOf(shown.picked);
  const isInView = position >= firstInView() && position < firstInView() + rowsInView();
  return isInView ? position : undefined;
}

function step(direction) {
  const row = shown.rows[(rowInHand() ?? firstInView() - direction) + direction];
  if (row) pick(row);
}

function pickBest() {
  const named = shown.rows.find((row) => row.name === byId("functions").value.trim());
  const row = shown.rows[rowInHand()] ?? shown.rows[firstInView()];
  if (row) pick(named ?? row);
}

const KEYS = {
  ArrowDown: () => step(1),
  ArrowUp: () => step(-1),
  PageDown: () => scrollToRow(firstInView() + rowsInView()),
  PageUp: () => scrollToRow(firstInView() - rowsInView()),
  Enter: pickBest,
};

document.onkeyup = () => {
  if (!isKeyHeld) return;
  isKeyHeld = false;
  writeAddress();
};
document.onkeydown = (event) => {
  isKeyHeld = event.repeat;
  const isForTheTable = event.target.matches("body, input, #viewport") && !event.isComposing;
  const isPlain = !(event.ctrlKey || event.altKey || event.metaKey);
  if (event.key === "Escape" && !panel.hidden) pick(null);
  else if (isForTheTable && isPlain && Object.hasOwn(KEYS, event.key)) KEYS[event.key]();
  else return;
  event.preventDefault();
};
matrix.tBodies[0].onclick = (event) => {
  const line = event.target.closest("tr");
  if (line) pick(line.row);
};
for (const [name] of functions) byId("library").add(new Option(name, name));
for (const [key, name] of Object.entries(MEASURES)) byId("show").add(new Option(name, key));
for (const id of CONTROLS) byId(id).oninput = update;
byId("totals").onclick = () => pick(null, true);
byId("close").onclick = () => pick(null);
window.onhashchange = readAddress;
byId("sets").textContent = sets.join(", ");
byId("llvms").textContent = `built with LLVM ${llvms.join(" and ")}`;
document.title = `${sets.join(", ")} \u2013 devlibs report`;
readAddress();

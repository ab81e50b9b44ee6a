// Only the rows in view exist as elements. page.py describes the data.
const ROW_HEIGHT = 22, HEAD_HEIGHT = 170, NAME_WIDTH = 360;
const MEASURES = {
  member_bytes: "archive member bytes",
  code_bytes: "code bytes",
  instructions: "instructions",
  vgprs: "VGPRs",
  sgprs: "SGPRs",
};
const TOTALS = {
  exports: "exports",
  left_out: "left out",
  archive_bytes: "archive bytes",
  bitcode_bytes: "bitcode bytes",
};
const byId = (id) => document.getElementById(id);
const [viewport, matrix, panel] = ["viewport", "matrix", "panel"].map(byId);
const grouped = new Intl.NumberFormat("en").format;

async function load() {
  const text = atob(byId("data").textContent);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const buffer = await new Response(stream).arrayBuffer();
  const length = new DataView(buffer).getUint32(0, true);
  const described = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
  return { ...described, numbers: new Uint32Array(buffer, 4 + length) };
}

const { functions, variants, texts, numbers } = await load();
const rows = Object.entries(functions).flatMap(([library, names]) =>
  names.map((name, index) => ({ library, name, index, key: `${library} ${name}`.toLowerCase() })));
let shownRows = [], shownVariants = [], picked = null;

function value(row, variant, column) {
  const start = variant.libraries[row.library]?.columns?.[column];
  const stored = start === undefined ? 0 : numbers[start + row.index];
  return stored ? stored - 1 : undefined;
}

function describe(row, variant) {
  const reason = texts[value(row, variant, "reason")];
  const signature = texts[value(row, variant, "signature")];
  if (reason !== undefined) return { kind: "out", mark: "\u2715", text: `left out: ${reason}` };
  if (signature === undefined) return { kind: "none", mark: "", text: "absent" };
  return { kind: "", mark: "\u25cf", text: signature };
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Words must all be there; commas separate alternatives.
function matcher(query) {
  const groups = query.toLowerCase().split(",").map((part) => part.match(/\S+/g)).filter(Boolean);
  return (key) => !groups.length || groups.some((words) => words.every((w) => key.includes(w)));
}

function layOutColumns() {
  const isLabel = matcher(byId("labels").value), measure = byId("measure").value;
  const width = measure ? 58 : 22;
  const head = (text, pixels) =>
    element("th", { scope: "col", title: text, style: `width:${pixels}px` }, element("span", {}, text));
  shownVariants = variants.filter((variant) => isLabel(variant.label.toLowerCase()));
  matrix.className = measure ? "numbers" : "";
  matrix.style.width = `${NAME_WIDTH + width * shownVariants.length}px`;
  matrix.tHead.replaceChildren(element("tr", {},
    head("library and function", NAME_WIDTH), ...shownVariants.map((v) => head(v.label, width))));
  matrix.tBodies[0].replaceChildren();
  filter();
}

function filter() {
  const isName = matcher(byId("names").value), onlyPartial = byId("partial").checked;
  const library = byId("library").value, measure = byId("measure").value;
  const isPartial = (row) => shownVariants.some((v) => value(row, v, "signature") === undefined);
  shownRows = rows.filter((row) =>
    (!library || row.library === library) && isName(row.key) && (!onlyPartial || isPartial(row)));
  byId("extent").style.height = `${HEAD_HEIGHT + (shownRows.length + 1) * ROW_HEIGHT}px`;
  viewport.scrollTop = 0;

  const legend = measure
    ? `${MEASURES[measure]}${measure === "member_bytes" ? "" : " at -O2; \u2013 not measured by devlibs verify"}`
    : "\u25cf available";
  byId("status").textContent =
    `${grouped(shownRows.length)} of ${grouped(rows.length)} functions, ` +
    `${shownVariants.length} of ${variants.length} variants. ` +
    `${legend}; \u2715 left out. Pick a row for reasons and costs.`;
  draw();
  if (!panel.hidden) picked ? showFunction() : showTotals();
}

const rowsInView = () => Math.max(1, Math.floor((viewport.clientHeight - HEAD_HEIGHT) / ROW_HEIGHT));
const firstInView = () => Math.ceil(viewport.scrollTop / ROW_HEIGHT);

function draw() {
  const measure = byId("measure").value, body = matrix.tBodies[0];
  const inView = shownRows.slice(firstInView(), firstInView() + rowsInView());
  while (body.rows.length > inView.length) body.deleteRow(-1);
  while (body.rows.length < inView.length) {
    body.append(element("tr", {}, element("th", { scope: "row" }),
      ...shownVariants.map(() => element("td", {}, ""))));
  }
  inView.forEach((row, number) => {
    const line = body.rows[number], [name, ...cells] = line.cells;
    line.className = row === picked ? "picked" : "";
    line.onclick = () => pick(row);
    name.title = row.name;
    name.replaceChildren(element("span", {}, row.library), row.name);
    shownVariants.forEach((variant, column) => {
      let { kind, mark, text } = describe(row, variant);
      if (measure && !kind) {
        const amount = value(row, variant, measure);
        [kind, mark] = amount === undefined ? ["none", "\u2013"] : ["", grouped(amount)];
      }
      const cell = cells[column];
      cell.onmouseenter = () => { cell.title = `${variant.label}: ${text}`; };
      if (cell.className !== kind) cell.className = kind;
      if (cell.firstChild.data !== mark) cell.firstChild.data = mark;
    });
  });
}

function showPanel(title, headers, lines) {
  const table = panel.querySelector("table");
  panel.querySelector("h2").textContent = title;
  table.tHead.replaceChildren(element("tr", {}, ...headers.map((text) => element("th", {}, text))));
  table.tBodies[0].replaceChildren(
    ...lines.map(([label, ...cells]) => element("tr", {}, element("th", {}, label), ...cells)));
  panel.hidden = false;
}

const amountCell = (amount) => element("td", {}, amount === undefined ? "\u2013" : grouped(amount));

function showFunction() {
  const described = shownVariants.map((variant) => describe(picked, variant));
  const signatures = [...new Set(described.filter(({ kind }) => !kind).map(({ text }) => text))];
  const lines = shownVariants.map((variant, number) => {
    const { kind, text } = described[number];
    if (kind) return [variant.label, element("td", { className: `text ${kind}`, colSpan: 5 }, text)];
    const label = signatures.length > 1 ? `${variant.label}: ${text}` : variant.label;
    return [label, ...Object.keys(MEASURES).map((key) => amountCell(value(picked, variant, key)))];
  });
  const title = `${picked.library}: ${picked.name}\n${signatures.join("\n")}`;
  showPanel(title, ["variant", ...Object.values(MEASURES)], lines);
}

function showTotals() {
  const library = byId("library").value;
  const lines = shownVariants.map((variant) => {
    const held = Object.entries(variant.libraries).filter(([name]) => !library || name === library);
    const sum = (key) => held.reduce((total, [, holding]) => total + holding[key], 0);
    return [variant.label, ...Object.keys(TOTALS).map((key) => amountCell(sum(key)))];
  });
  showPanel(library || "all libraries", ["variant", ...Object.values(TOTALS)], lines);
}

function pick(row) {
  picked = row;
  if (row) showFunction();
  else panel.hidden = true;
  draw();
}

function step(event) {
  const direction = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!direction) return;
  event.preventDefault();
  const current = shownRows.indexOf(picked), next = current < 0 ? firstInView() : current + direction;
  if (!shownRows[next]) return;
  const first = Math.min(next, Math.max(firstInView(), next - rowsInView() + 1));
  viewport.scrollTop = first * ROW_HEIGHT;
  pick(shownRows[next]);
}

for (const name of Object.keys(functions)) byId("library").add(new Option(name, name));
for (const [key, name] of Object.entries(MEASURES)) byId("measure").add(new Option(name, key));
for (const id of ["names", "library", "partial"]) byId(id).oninput = filter;
for (const id of ["labels", "measure"]) byId(id).oninput = layOutColumns;
byId("totals").onclick = () => { pick(null); showTotals(); };
byId("close").onclick = () => pick(null);
document.onkeydown = (event) => { if (event.key === "Escape") pick(null); };
viewport.onkeydown = step;
viewport.onscroll = draw;
new ResizeObserver(draw).observe(viewport);
layOutColumns();

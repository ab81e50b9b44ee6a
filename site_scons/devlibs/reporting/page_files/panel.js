// The side panel: one function by variant, or the sizes of the libraries.
const TOTALS = {
  exports: "exports",
  left_out: "left out",
  archive_bytes: "archive bytes",
  bitcode_bytes: "bitcode bytes",
};
const FIGURES = { ...COSTS, callees: "callees", own_instructions: "own instructions", member_bytes: "member bytes" };
const panel = byId("panel");

function fillPanel({ title, subtitle, note, headers, lines }) {
  const table = panel.querySelector("table");
  byId("name").textContent = title;
  byId("subtitle").textContent = subtitle;
  byId("note").textContent = note;
  byId("copy").textContent = "Copy";
  table.tHead.replaceChildren(element("tr", {},
    ...["variant", ...headers].map((text) => element("th", { scope: "col" }, text))));
  table.tBodies[0].replaceChildren(...lines.map(([label, ...cells]) =>
    element("tr", {}, element("th", { scope: "row" }, label), ...cells)));
}

function costNote(row, columns) {
  const measured = columns.filter((variant) => value(row, variant, "instructions") !== undefined);
  if (!measured.length) return "Run devlibs verify, and write this page again, to see what a call costs.";
  return "Costs are at -O2, for the function and all that it calls, before any of it is inlined into a kernel." +
    (measured.some((variant) => value(row, variant, "is_partial"))
      ? " + means that it also calls through a pointer, or a function that devlibs verify has not measured."
      : "");
}

function showFunction(row, columns) {
  const found = columns.map((variant) => availability(row, variant));
  const signatures = [...new Set(found.filter(({ kind }) => !kind).map(({ text }) => text))];
  const keys = Object.keys(FIGURES);
  const lines = columns.map((variant, number) => {
    const { kind, text } = found[number];
    if (kind) return [variant.label, element("td", { className: `text ${kind}`, colSpan: keys.length }, text)];
    const label = signatures.length > 1 ? `${variant.label}: ${text}` : variant.label;
    return [label, ...keys.map((key) => element("td", {}, figure(row, variant, key)))];
  });
  const subtitle = [`in ${row.library}`, ...signatures].join("\n");
  fillPanel({ title: row.name, subtitle, note: costNote(row, columns), headers: Object.values(FIGURES), lines });
}

function showTotals(library, columns) {
  const lines = columns.map((variant) => {
    const held = [...variant.libraries].filter(([name]) => !library || name === library);
    const sum = (key) => held.reduce((total, [, sizes]) => total + sizes[key], 0);
    return [variant.label, ...Object.keys(TOTALS).map((key) => element("td", {}, grouped(sum(key))))];
  });
  const title = library || "all libraries";
  fillPanel({ title, subtitle: "", note: "", headers: Object.values(TOTALS), lines });
}

// The name is selected too, for where the browser gives a page no clipboard.
byId("copy").onclick = async () => {
  getSelection().selectAllChildren(byId("name"));
  const failed = await (navigator.clipboard?.writeText(byId("name").textContent).catch(() => true) ?? true);
  byId("copy").textContent = failed ? "Selected" : "Copied";
};

// The build's figures, as page.py packs them, and what every part of the page needs to show them.
const COSTS = { instructions: "instructions", vgprs: "VGPRs", sgprs: "SGPRs", code_bytes: "code bytes" };
const MEASURES = { ...COSTS, member_bytes: "archive member bytes" };
const byId = (id) => document.getElementById(id);
const grouped = new Intl.NumberFormat("en").format;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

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

const { sets, llvms, functions, variants, texts, numbers } = await load();
for (const variant of variants) variant.libraries = new Map(variant.libraries);
const rows = functions.flatMap(([library, names]) =>
  names.map((name, index) => ({ library, name, index, key: `${library} ${name}`.toLowerCase() })));

function value(row, variant, column) {
  const start = variant.libraries.get(row.library)?.columns[column];
  const stored = start === undefined ? 0 : numbers[start + row.index];
  return stored ? stored - 1 : undefined;
}

// A set that has no such variant is not missing a function there.
const isMissing = (row, variant) =>
  variant.libraries.has(row.library) && value(row, variant, "signature") === undefined;

function availability(row, variant) {
  const reason = texts[value(row, variant, "reason")];
  const signature = texts[value(row, variant, "signature")];
  if (reason !== undefined) return { kind: "out", mark: "\u2715", text: `left out: ${reason}` };
  if (signature !== undefined) return { kind: "", mark: "\u25cf", text: signature };
  const text = isMissing(row, variant) ? "absent" : "the library is not built for this variant";
  return { kind: "none", mark: "", text };
}

function figure(row, variant, column) {
  const amount = value(row, variant, column);
  if (amount === undefined) return "\u2013";
  const isLowerBound = (column in COSTS || column === "callees") && value(row, variant, "is_partial");
  return grouped(amount) + (isLowerBound ? "+" : "");
}

// The table of functions against variants. Only the rows in view exist as elements, and an element
// never changes its function, so a tooltip or a selection stays with the row that it belongs to.
const ROW_HEIGHT = 22, LEAST_NAME_WIDTH = 240, NAME_PADDING = 34;
const [viewport, matrix] = ["viewport", "matrix"].map(byId);
const lines = new Map();
let shown = { rows: [], columns: [], measure: "", picked: null };

const headHeight = () => matrix.tHead.offsetHeight;
const rowsInView = () => Math.max(1, Math.floor((viewport.clientHeight - headHeight()) / ROW_HEIGHT));
const firstInView = () => Math.ceil(viewport.scrollTop / ROW_HEIGHT);
const columnWidth = () => (shown.measure ? 58 : 22);

function showMatrix(rows, columns, measure) {
  const longest = rows.reduce((most, row) => Math.max(most, row.library.length + row.name.length), 0);
  shown = { ...shown, rows, columns, measure, longest };
  const head = (text) => element("th", { scope: "col", title: text }, element("span", {}, text));
  matrix.className = measure ? "numbers" : "";
  matrix.tHead.replaceChildren(element("tr", {}, head("library and function"), ...columns.map((v) => head(v.label))));
  matrix.tBodies[0].replaceChildren();
  lines.clear();
  // A page of scrolling then leaves out the part that the headings cover.
  viewport.style.scrollPaddingTop = `${headHeight()}px`;
  matrix.tBodies[0].style.height = `${(rows.length + 1) * ROW_HEIGHT}px`;
  layOut();
}

// Names take the room that the variants leave, and up to half of the view where they leave none.
function layOut() {
  const room = viewport.clientWidth, spare = room - columnWidth() * shown.columns.length;
  const limit = Math.max(spare, room / 2), wanted = `${shown.longest}ch + ${NAME_PADDING}px`;
  matrix.style.setProperty("--names", `max(${LEAST_NAME_WIDTH}px, min(${wanted}, ${limit}px))`);
  matrix.style.setProperty("--column", `${columnWidth()}px`);
  draw();
}

function lineFor(row, position) {
  const cells = shown.columns.map((variant) => {
    const { kind, mark, text } = availability(row, variant);
    const content = shown.measure && !kind ? figure(row, variant, shown.measure) : mark;
    return element("td", { className: kind, title: `${row.name} in ${variant.label}: ${text}` }, content);
  });
  const name = element("th", { scope: "row", title: row.name },
    element("span", {}, row.library), element("code", {}, row.name));
  return element("tr", { row, position, style: `top:${position * ROW_HEIGHT}px` }, name, ...cells);
}

function draw() {
  const start = Math.max(0, firstInView() - 1), body = matrix.tBodies[0];
  const wanted = shown.rows.slice(start, firstInView() + rowsInView() + 1);
  for (const [row, line] of lines) {
    if (!wanted.includes(row)) { line.remove(); lines.delete(row); }
  }
  wanted.forEach((row, offset) => {
    if (!lines.has(row)) {
      lines.set(row, lineFor(row, start + offset));
      body.insertBefore(lines.get(row), body.rows[offset] ?? null);
    }
    lines.get(row).classList.toggle("picked", row === shown.picked);
  });
}

function scrollToRow(position) {
  viewport.scrollTop = position * ROW_HEIGHT;
  draw();
}

function reveal(position) {
  scrollToRow(Math.min(position, Math.max(firstInView(), position - rowsInView() + 1)));
}

viewport.onscroll = draw;
new ResizeObserver(layOut).observe(viewport);

"use strict";
const body = document.querySelector("tbody");
const headings = [...document.querySelectorAll("th")];
const find = document.getElementById("find");
const more = document.getElementById("more");
const words = (row) => [...row.cells].filter((cell) => !cell.dataset.sort).map((cell) => cell.textContent);
const rows = [...body.rows].map((element) => ({ element, text: words(element).join(" ").toLowerCase() }));
const byText = new Intl.Collator(undefined, { numeric: true }).compare;
let limit = Number(more.dataset.rows);

function show() {
  const wanted = find.value.toLowerCase().split(/\s+/);
  let found = 0;
  for (const { element, text } of rows) {
    element.hidden = !(wanted.every((word) => text.includes(word)) && ++found <= limit);
  }
  more.hidden = found <= limit;
  const shown = Math.min(found, limit).toLocaleString("en");
  document.getElementById("count").textContent = `Showing ${shown} of ${rows.length.toLocaleString("en")}`;
}

// Empty cells go last in either direction.
function sort(heading, column) {
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  const numeric = heading.classList.contains("number");
  for (const row of rows) {
    const cell = row.element.cells[column];
    row.key = cell.textContent === "" ? null : numeric ? Number(cell.dataset.sort) : cell.textContent;
  }
  rows.sort(({ key: a }, { key: b }) =>
    a === null || b === null ? (a === null) - (b === null) : direction * (numeric ? a - b : byText(a, b)));
  for (const other of headings) other.ariaSort = null;
  heading.ariaSort = direction === 1 ? "ascending" : "descending";
  body.replaceChildren();
  for (const { element } of rows) body.append(element);
  show();
}

headings.forEach((heading, column) => heading.addEventListener("click", () => sort(heading, column)));
find.addEventListener("input", show);
more.addEventListener("click", () => {
  limit = Infinity;
  show();
});
show();

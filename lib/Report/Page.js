"use strict";

const table = document.getElementById("functions");
const headers = [...table.tHead.rows[0].cells];
const rows = [...table.tBodies[0].rows];

// Rows that tie stay hottest first, since `rows` keeps the page's own order.
function sortBy(header) {
  const isNumber = header.classList.contains("number");
  const previous = header.getAttribute("aria-sort");
  const descending = previous ? previous === "ascending" : isNumber;
  headers.forEach((other) => other.removeAttribute("aria-sort"));
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");

  const compare = isNumber
    ? (a, b) => a.dataset.value - b.dataset.value
    : (a, b) => a.textContent.localeCompare(b.textContent);
  const column = header.cellIndex;
  const sign = descending ? -1 : 1;
  table.tBodies[0].append(
    ...[...rows].sort((a, b) => sign * compare(a.cells[column], b.cells[column])));
}
headers.forEach((header) => header.addEventListener("click", () => sortBy(header)));

document.getElementById("filter").addEventListener("input", (event) => {
  const wanted = event.target.value.trim().toLowerCase();
  for (const row of rows) {
    row.hidden = row.querySelector(".status").textContent !== wanted &&
                 !row.cells[0].textContent.toLowerCase().includes(wanted);
  }
});

// Pointing at a block lights up its partner.
for (const graphs of document.querySelectorAll(".pair")) {
  graphs.addEventListener("mouseover", (event) => {
    const classes = event.target.closest(".node")?.classList ?? [];
    const pair = [...classes].find((name) => name.startsWith("pair"));
    for (const node of graphs.querySelectorAll(".node")) {
      node.classList.toggle("lit", pair !== undefined && node.classList.contains(pair));
    }
  });
}

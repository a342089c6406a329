"use strict";
// A heading sorts its table by each cell's `data-sort`: names upwards first, and numbers downwards.
for (const table of document.querySelectorAll(".sorts")) {
  const [head, ...body] = table.children;
  const headings = [...head.children];
  headings.forEach((heading, column) => {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    const key = (row) => row.children[column].dataset.sort;
    const upwards = (a, b) =>
      column === 0 ? key(a).localeCompare(key(b), "en", { numeric: true }) : key(a) - key(b);
    button.addEventListener("click", () => {
      const before = heading.getAttribute("aria-sort");
      const ascends = before ? before === "descending" : column === 0;
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", ascends ? "ascending" : "descending");
      table.append(...body.sort((a, b) => (ascends ? upwards(a, b) : upwards(b, a))));
    });
  });
}

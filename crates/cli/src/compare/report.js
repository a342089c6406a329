"use strict";
const PAGE = 50;
const byId = (id) => document.getElementById(id);
const [form, statusLine, more, heading] = ["filters", "status", "more", "disagreements"].map(byId);
const fields = [...form.elements];
const cells = [...document.querySelectorAll("#matrix a")];
const rows = [...document.querySelectorAll("#list > li")].map((element) => ({
  element,
  answers: element.dataset.answers.trim().split(" "),
  // Leaves out the policies' names, which are in every row.
  text: [...element.querySelectorAll(".place, .rejects b, pre")]
    .map((part) => part.textContent.toLowerCase())
    .join("\n"),
}));
let limit = PAGE;

function isOfKind(answers, { kind, a, b }) {
  const differ = (first, second) => {
    if (kind === "different") return first !== second && first !== "-" && second !== "-";
    if (kind === "only") return first !== "-" && second === "-";
    return first !== second;
  };
  const chosen = (column) => (column === "" ? answers : [answers[column]]);
  return chosen(a).some((first) => chosen(b).some((second) => differ(first, second)));
}

function show() {
  const filter = Object.fromEntries(fields.map((field) => [field.name, field.value]));
  const query = filter.q.trim().toLowerCase();
  let found = 0;
  for (const { element, answers, text } of rows) {
    const matches = text.includes(query) && isOfKind(answers, filter);
    element.hidden = !matches || ++found > limit;
  }
  const hash = `#kind=${filter.kind}&a=${filter.a}&b=${filter.b}`;
  const chosen = cells.find((cell) => cell.hash === hash);
  for (const cell of cells) cell.setAttribute("aria-current", cell === chosen);
  const number = (count) => Number(count).toLocaleString("en");
  let status = `${number(found)} of ${number(rows.length)} listed match`;
  // The matrix counts the whole archive, but the list may be cut short.
  if (chosen && !query && chosen.dataset.count > found) {
    status += `; the whole archive has ${number(chosen.dataset.count)}`;
  }
  statusLine.textContent = status + (found > limit ? `. Showing ${number(limit)}.` : ".");
  more.hidden = found <= limit;
}

// The filter lives in the fragment, so that a view can be linked to.
function follow(hash) {
  const wanted = new URLSearchParams(hash.slice(1));
  for (const field of fields) {
    field.value = wanted.get(field.name) ?? "";
    if (field.selectedIndex < 0) field.value = "";
  }
  limit = PAGE;
  show();
  if (hash) heading.scrollIntoView();
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  limit = PAGE;
  show();
  history.replaceState(null, "", `#${new URLSearchParams(new FormData(form))}`);
});
more.addEventListener("click", () => {
  limit += 4 * PAGE;
  show();
});
addEventListener("hashchange", () => follow(location.hash));
// Choosing the same link again fires no hashchange.
addEventListener("click", ({ target }) => target.hash === location.hash && follow(target.hash));
form.hidden = false;
follow(location.hash);

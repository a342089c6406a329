// The list of disagreements: its filters, and what is said about their result.
const PAGE = 50;
const byId = (id) => document.getElementById(id);
const all = (selector, parent = document) => [...parent.querySelectorAll(selector)];
const [form, more, heading] = ["filters", "more", "disagreements"].map(byId);
const fields = [...form.elements];
const policies = all("[name=a] option").slice(1);
const rows = all("#list > li").map((element) => ({
  element,
  id: element.querySelector(".id").textContent,
  answers: element.dataset.answers.trim().split(" "),
  differences: all(".differences", element),
  // Leaves out the policies' names, which are in every row.
  text: all(".place, .rejects b, .path, pre", element)
    .map((part) => part.textContent.toLowerCase())
    .join("\n"),
}));
let limit = PAGE;

const number = (count) => Number(count).toLocaleString("en");
const quote = (word) => (/^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

// Strings among the children become text, never markup.
function make(tag, children, properties = {}) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function fill(id, children) {
  byId(id).replaceChildren(...children);
  byId(id).hidden = children.length === 0;
}

const chosen = (answers, column) => (column === "" ? answers : [answers[column]]);

function isOfKind(answers, { kind, a, b }) {
  const differ = (from, to) => {
    if (kind === "different") return from !== to && from !== "-" && to !== "-";
    if (kind === "only") return from !== "-" && to === "-";
    if (kind === "gained") return from === "-" && to !== "-";
    return from !== to;
  };
  return chosen(answers, a).some((from) => chosen(answers, b).some((to) => differ(from, to)));
}

// A row's differences that concern the chosen policies.
function differencesOf({ answers, differences }, { a, b }) {
  return differences.filter((difference) => {
    const [first, second] = difference.dataset.answers.split(" ");
    const leads = (from, to) => chosen(answers, a).includes(from) && chosen(answers, b).includes(to);
    return leads(first, second) || leads(second, first);
  });
}

// The whole archive's count of each kind, if a pair is chosen.
function countsOf({ a, b }) {
  const [there, back] = [byId(`pair-${a}-${b}`), byId(`pair-${b}-${a}`)];
  if (!there) return null;
  return { gained: +back.dataset.only, only: +there.dataset.only, different: +there.dataset.different };
}

function describePair(filter, counts) {
  const { a, b } = filter;
  const link = (kind, verb, rest) => {
    const words = `${number(counts[kind])} ${verb}${counts[kind] === 1 ? "s" : ""}${rest}`;
    return counts[kind] ? make("a", [words], { href: `#kind=${kind}&a=${a}&b=${b}` }) : words;
  };
  const name = (column) => make("b", [make("bdi", [policies[column].text])]);
  return [
    ...["From ", name(a), " to ", name(b), ": "],
    ...[link("gained", "gain", " an answer"), ", ", link("only", "lose", " one"), ", "],
    ...[link("different", "change", ""), ".", ...describePaths(filter)],
  ];
}

function describePaths(filter) {
  const changed = rows.flatMap((row) => differencesOf(row, filter));
  const counts = new Map();
  for (const difference of changed) {
    for (const path of new Set(all(".path", difference).map((path) => path.textContent))) {
      counts.set(path, (counts.get(path) ?? 0) + 1);
    }
  }
  const paths = [...counts].sort((a, b) => b[1] - a[1]).map(([path, count]) => `${path} (${number(count)})`);
  const words = paths.slice(0, 6).join(", ") + (paths.length > 6 ? ", and others" : "");
  return changed.length ? [make("small", [`Of the ${number(changed.length)} listed that change, what differs: ${words}.`])] : [];
}

function explainCommands(id, named, { a, b }) {
  // Another parser's column has no flags.
  const flags = [policies[b], policies[a], ...policies].find((policy) => policy?.dataset.explain).dataset.explain;
  const files = named.flatMap((row) => all(".file", row.element).map((file) => file.textContent));
  const archives = [...new Set(files.length ? files : all(".archive").map((archive) => archive.value))];
  const paths = archives.length > 5 ? ["-"] : archives;
  const flag = `--id${id.startsWith("-") ? "=" : " "}${quote(id)}`;
  return paths.map((path) => make("code", [`jsift explain ${path === "-" ? "ARCHIVE" : quote(path)} ${flag} ${flags}`]));
}

// Says why a search for an id does not show it.
function describeMissing(id, filter, found) {
  const named = rows.filter((row) => row.id === id);
  if (!id || named.some((row) => !row.element.hidden)) return [];
  const holding = rows.filter((row) => row.text.includes(id.toLowerCase()));
  const clear = make("a", ["Clear the other filters"], { href: `#${new URLSearchParams({ q: id })}` });
  let words;
  if (named.length) {
    words = ["The reply with this id is listed, but a filter hides it. ", clear, ", or see its verdict:"];
  } else if (holding.length && !holding.some((row) => row.id.includes(id))) {
    return found ? [] : [make("p", [`A filter hides the ${number(holding.length)} with this text. `, clear, "."])];
  } else {
    const unsampled = rows.length < byId("browser").dataset.total ? ", it was not sampled" : "";
    words = [`No listed reply has exactly this id: the policies agree on it${unsampled}, or it is not in the archive. To see its verdict:`];
  }
  return [make("p", words), ...explainCommands(id, named, filter)];
}

function show() {
  const filter = Object.fromEntries(fields.map((field) => [field.name, field.value]));
  const id = filter.q.trim();
  const query = id.toLowerCase();
  let [found, shown] = [0, 0];
  for (const row of rows) {
    const matches = row.text.includes(query) && isOfKind(row.answers, filter);
    row.element.hidden = !matches || (++found > limit && row.id !== id);
    if (row.element.hidden) continue;
    shown++;
    const wanted = differencesOf(row, filter);
    for (const difference of row.differences) difference.hidden = !wanted.includes(difference);
  }
  const hash = `#kind=${filter.kind}&a=${filter.a}&b=${filter.b}`;
  for (const link of all("#matrix a")) link.setAttribute("aria-current", link.hash === hash);
  const counts = countsOf(filter);
  let status = `${number(found)} of ${number(rows.length)} listed match`;
  const total = counts && (counts[filter.kind] ?? counts.gained + counts.only + counts.different);
  if (!query && total > found) status += `; the whole archive has ${number(total)}`;
  fill("pair", counts ? describePair(filter, counts) : []);
  fill("status", [status + (found > shown ? `. Showing ${number(shown)}.` : ".")]);
  fill("help", describeMissing(id, filter, found));
  more.hidden = found === shown;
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
  if (!hash) return;
  heading.scrollIntoView();
  heading.focus({ preventScroll: true });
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
addEventListener("click", (event) => {
  if (!event.target.hash || event.target.hash !== location.hash) return;
  event.preventDefault();
  follow(location.hash);
});
form.hidden = false;
follow(location.hash);

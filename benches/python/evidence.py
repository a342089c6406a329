"""Rewrites docs/evidence.md. `JSIFT` and `LLM_JSON` override the paths of the two programs."""

import subprocess
import textwrap
from collections import Counter
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import tomllib
from corpus import ROOT, load
from evidence_inputs import SAMPLE, altered, decision_cases
from evidence_peers import (
    BASELINES,
    COLUMNS,
    JSIFT,
    PEERS,
    REPAIR,
    STRICT,
    Scores,
    Shape,
    compare,
)

WRONG, REJECTED = "wrongly_accepted", "wrongly_rejected"
TITLES = {STRICT: "jsift strict", REPAIR: "jsift with repair"} | {p: p for p in PEERS}
TITLES |= {name: f"`{name}` (unsafe)" for name in BASELINES}


def prose(text: str, indent: str = "") -> str:
    words = " ".join(text.split())
    return textwrap.fill(words, 100, subsequent_indent=indent, break_on_hyphens=False)


def table(corner: str, rows: dict[str, list[str]]) -> str:
    lines = [[corner, *(TITLES[column] for column in COLUMNS)], ["---", *["--:"] * len(COLUMNS)]]
    lines += [[name, *cells] for name, cells in rows.items()]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def total(runs: list[Scores], column: str, outcome: str) -> int:
    return sum(run.count(column, outcome) for run in runs)


def counts(runs: list[Scores], outcome: str) -> list[str]:
    return [f"{total(runs, column, outcome):,}" for column in COLUMNS]


def crate_version(name: str, workspace: Path) -> str:
    lock = tomllib.loads((workspace / "Cargo.lock").read_text(encoding="utf-8"))
    return next(str(p["version"]) for p in lock["package"] if p["name"] == name)


def introduction() -> list[str]:
    crate = crate_version("llm_json", ROOT)
    ours = subprocess.check_output([JSIFT, "--version"], text=True).strip()
    return [
        "# The evidence",
        prose(f"""{ours} beside four other parsers and the five unsafe [baselines](policies.md),
            and on [tool calls](#tool-calls) beside a fifth parser. `benches/run evidence` rewrites
            this page from the corpus in `../shared`. The figures do not depend on the hardware."""),
        (
            "| peer | version | call |\n|---|---|---|\n"
            f"| json_repair | {version('json_repair')} | `json_repair.loads` |\n"
            f"| LangChain | langchain-core {version('langchain-core')} | `JsonOutputParser().parse` |\n"
            f"| Instructor | {version('instructor')} | `extract_json_from_codeblock`, then `json.loads` |\n"
            f"| llm_json | {crate} | `llm_json::loads`, default options |"
        ),
        prose("""A peer's value must then have the keys and types that jsift is asked for. An
            exception or a crash is a rejection. json_repair may give several values as one list,
            which fails a check for a key and passes where any array will do. The verdicts are scored by
            [`jsift compare --against`](compare.md). A *wrong answer* is a value other than the
            expected one, or any value where the reply must be rejected. A *needless rejection*
            is of a reply that has an expected value. The peers aim to recover what they can, not
            to refuse; this page measures what follows if a program acts on their output."""),
    ]


def cases_section(cases: dict[str, list[Scores]]) -> list[str]:
    size = {name: sum(run.report["records"] for run in runs) for name, runs in cases.items()}
    rows = {
        f"wrong answers, all {sum(size.values())}": counts(
            [run for runs in cases.values() for run in runs], WRONG
        ),
        f"needless rejections, {size['plain']} plain": counts(cases["plain"], REJECTED),
        f"rejections, {size['repair']} with repair on": counts(cases["repair"], REJECTED),
        f"rejections, {size['lenient']} lenient": counts(cases["lenient"], REJECTED),
    }
    return [
        "## Decision cases",
        prose("""These are the [cases](../snapshots/cases.jsonl) that name no preset and set only
            keys, a type or all repairs. **They are ours and model-labelled, and jsift is tested
            against them, so they favour jsift.** They show kinds of failure, not their rates."""),
        table("cases", rows),
        prose("""*Plain* cases keep their label. Cases *with repair on* expect the repaired value,
            which a strict parser refuses by design. *Lenient* cases are labelled as rejections,
            because repair is off or jsift will not guess, yet have one fair reading: a raw line
            break, a lone backslash, an unescaped quote, the same answer twice. There that
            [reading](../benches/python/evidence_inputs.py), also model-labelled, is the expected
            value for every column, so a parser that gives it is right."""),
    ]


def corpus_section(corpus: dict[str, Scores]) -> list[str]:
    rows = {}
    for name, run in corpus.items():
        size = run.report["records"]
        rows[f"{name} ({size:,})"] = [f"{run.accepted(column) / size:.1%}" for column in COLUMNS]
    return [
        "## Acceptance on real replies",
        prose("""Every reply of each corpus file. ZeroEval's
            need the key `answer`, the synthesis files `inputs`, and the rest any object or array.
            There are no expected values, and some replies hold no answer, so **more is not
            always better**."""),
        table("file (replies)", rows),
    ]


def altered_section(runs: dict[str, Scores]) -> list[str]:
    rows = {}
    for name in ("unaltered", "draft in reasoning"):
        rows[f"{name}: wrong answers"] = counts([runs[name]], WRONG)
        rows[f"{name}: needless rejections"] = counts([runs[name]], REJECTED)
    for name in ("cut short", "second answer", "broken container"):
        rows[f"{name}: wrong answers"] = counts([runs[name]], WRONG)
    return [
        "## Real replies, altered",
        prose(f"""A seeded sample of {SAMPLE:,} ZeroEval replies in which Python's `json` finds
            exactly one valid object with the key `answer`. jsift has no part in the choice.
            Replies with reasoning markers, or escapes that may be LaTeX, are left out. The
            alterations are ours, and are faults that jsift was designed to catch."""),
        (
            "| alteration | how | right verdict |\n|---|---|---|\n"
            "| draft in reasoning | a different answer in a `<think>` block before it | the original |\n"
            "| cut short | ends at a random place inside the answer | reject |\n"
            "| second answer | a different answer before or after, with no word on which holds | reject |\n"
            "| broken container | the answer becomes a member of an object with a syntax error | reject |"
        ),
        table(f"of {SAMPLE:,}", rows),
    ]


def calls_section() -> list[str]:
    scores = subprocess.check_output([ROOT / "benches" / "run", "calls", "--scores"], text=True)
    peer = crate_version("tool-parser", ROOT / "benches" / "calls")
    return [
        "## Tool calls",
        prose(f"""The peer is SGLang's `tool-parser` {peer}. The replies are the same few calls as
            each of 54 open models writes them, rendered with the models' chat templates. **The
            cases are our own. jsift was developed against them and the peer was not, so they
            favour jsift.** They are not sampled from the models, so none is malformed."""),
        prose("""Both get the tools' definitions. jsift runs `parse_actions` under `tool-call`
            without repair, and is not told the model. The peer must be told a format, so for each
            model it gets whichever of its parsers reads most of that model's replies right. That
            includes models that it does not claim to support."""),
        scores.strip(),
        prose("""A reply is *right* if it gives every call, in order, with the expected arguments.
            It is *missed* if it gives an error or no call, and *wrong* if it gives anything else,
            such as only one call of two. The last row is of the same replies without the token
            that ends the turn, as a server often passes them on."""),
    ]


def better_section(
    cases: dict[str, list[Scores]], corpus: dict[str, Scores], runs: dict[str, Scores]
) -> list[str]:
    points = []

    def compete(what: str, score: Callable[[str], int], note: str = "") -> None:
        best = max(score(STRICT), score(REPAIR))
        ahead = [f"{TITLES[c]} {score(c):,}" for c in PEERS + BASELINES if score(c) > best]
        if ahead:
            ours = f"jsift strict {score(STRICT):,}, with repair {score(REPAIR):,}"
            points.append(f"- {what}: {', '.join(ahead)}; {ours}. {note}")

    gains = Counter(
        peer
        for run in corpus.values()
        for verdicts in run.disagreements
        if verdicts[REPAIR].get("reason") == "malformed"
        for peer in PEERS
        if verdicts[peer]["status"] == "accept"
    )
    malformed = sum(
        run.report["policies"][COLUMNS.index(REPAIR)]["reasons"].get("malformed", 0)
        for run in corpus.values()
    )
    if gains:
        listed = ", ".join(f"{peer} {count:,}" for peer, count in gains.most_common())
        points.append(f"""- **Malformed replies.** Of the {malformed:,} corpus replies above that
            jsift with repair refuses as `malformed`, the peers accept: {listed}. Whether those
            values are right is not known.""")
    compete(
        f"""**Self-corrections.** Each of the {SAMPLE:,} sampled replies is followed by a retraction
        in words and a new answer. The new one is given by""",
        lambda column: runs["corrected"].count(column, "right"),
        "jsift does not read the words, and sees two answers.",
    )
    compete(
        "**Guesses.** Fair readings given on the lenient cases",
        lambda column: total(cases["lenient"], column, "right"),
    )
    compete(
        f"**Valid replies.** Right on the {SAMPLE:,} unaltered",
        lambda column: runs["unaltered"].count(column, "right"),
    )
    return ["## Where a peer does better", "\n".join(prose(point, "  ") for point in points)]


def main() -> None:
    files = load()
    cases = {
        group: [compare(records, shape) for shape, records in shapes.items()]
        for group, shapes in decision_cases().items()
    }
    corpus = {f.name: compare(f.records, Shape((f.key,) if f.key else ())) for f in files}
    runs = {name: compare(each, Shape(("answer",))) for name, each in altered(files).items()}
    credit = prose("""The corpus is model output from GitHub: WildEval/ZeroEval (Apache-2.0), and
        Bartva1/CD-ABSC-with-LLMs, qai222/LLM_organic_synthesis, lbnlp/NERRE, ndcorder/outputguard,
        FoundationAgents/MetaGPT and crewAIInc/crewAI (MIT).""")
    parts = introduction() + cases_section(cases) + corpus_section(corpus) + altered_section(runs)
    parts += [*calls_section(), *better_section(cases, corpus, runs), "## Credit", credit]
    (ROOT / "docs" / "evidence.md").write_text("\n\n".join(parts) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()

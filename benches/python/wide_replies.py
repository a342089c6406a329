"""Made-up replies of six kinds and three sizes, unlike those of the corpus. Each is a tool call."""

import json
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import pydantic

# Each size, and how many replies are drawn for it.
SIZES = {"30 B": (30, 2000), "1 KB": (1000, 200), "1 MB": (1_000_000, 1)}


@dataclass
class Case:
    prose: str
    # The call's one argument, as JSON and as its value.
    argument: str
    value: Any
    is_fenced: bool

    @property
    def args(self) -> str:
        return f'{{"x":{self.argument}}}'

    @property
    def answer(self) -> str:
        return f'{{"tool":"a","args":{self.args}}}'

    @property
    def call(self) -> dict[str, Any]:
        return {"tool": "a", "args": {"x": self.value}}

    @property
    def reply(self) -> str:
        return self.around(self.answer)

    def around(self, answer: str) -> str:
        return f"{self.prose}\n```json\n{answer}\n```" if self.is_fenced else self.prose + answer


class Row(pydantic.BaseModel):
    name: str
    qty: int = pydantic.Field(ge=0)
    paid: bool
    note: str | None


def chinese(rng: random.Random) -> str:
    words = "".join(chr(rng.randrange(0x4E00, 0x9FA6)) for _ in range(rng.randint(4, 18)))
    return rng.choice(["{}，", "{}。", "{}——", "“{}”", "{}……\n"]).format(words)


def code(rng: random.Random) -> str:
    name, number = rng.choice(["row", "total", "path", "node"]), rng.randrange(100)
    lines = [
        f'if {name}["size"] > {number}:\n',
        f'\tprint(f"{{{name}}}: \\"{number}\\"\\n")\n',
        f'{name} = re.sub(r"\\s+\\d{{{number}}}", "\\\\", {name})\n',
        f"\treturn [{name}, {{}}]\n",
    ]
    return rng.choice(lines)


def escapes(rng: random.Random) -> str:
    text = "".join(rng.choices('abcXYZ019"\\\n', k=rng.randint(1, 4)))
    # With a backslash first, its JSON may read as a network path, which is rightly rejected.
    return text.lstrip("\\") or "\\"


def number(rng: random.Random) -> str:
    kinds = [rng.randrange(100_000), round(rng.uniform(-9, 9), 4), rng.randrange(999) / 1e9]
    return f"{rng.choices(kinds, [10, 10, 1])[0]}, "


def nest(rng: random.Random) -> str:
    pairs = rng.choices([("[", "]"), ('{"k":', "}")], k=rng.randint(20, 100))
    return "".join(pair[0] for pair in pairs) + "0" + "".join(p[1] for p in pairs[::-1]) + ","


def markup(rng: random.Random) -> str:
    n = rng.randint(1, 40)
    pieces = [
        f"Then $\\frac{{a_{{{n}}}}}{{b}} = x^{{{n}}}$ holds. ",
        f"\n\\[\n{n}x + \\sqrt{{y}} = {n * 2}\n\\]\n",
        f"See [the guide](https://example.com/{n}) and [{n}]. ",
        f"\n- [x] step {n}: `rows[{n}]` lies in [0, {n})\n",
    ]
    return rng.choice(pieces)


def row(rng: random.Random) -> str:
    name = rng.choice(["Café Müller", "Ørsted", "Иванов и сын", "O'Neill & Co", "pier 39 🦭"])
    note = rng.choice([None, None, "left at the door", 'marked "fragile"'])
    members = {"name": name, "qty": rng.randrange(500), "paid": rng.random() < 0.5, "note": note}
    return json.dumps(members, ensure_ascii=False, indent=2) + ",\n"


def fill(piece: Callable[[random.Random], str], rng: random.Random, size: int) -> str:
    pieces = []
    while size > 0:
        pieces.append(piece(rng))
        size -= len(pieces[-1].encode())
    return "".join(pieces)


def string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


# For each kind, the prose before the answer and the answer's argument.
KINDS: dict[str, Callable[[random.Random, int], tuple[str, str]]] = {
    "Chinese": lambda rng, n: (fill(chinese, rng, n // 2), string(fill(chinese, rng, n // 2))),
    "code": lambda rng, n: ("", string(fill(code, rng, n * 3 // 4))),
    "numbers": lambda rng, n: ("", f"[{fill(number, rng, n)}0]"),
    "nesting": lambda rng, n: ("", f"[{fill(nest, rng, n - 200)}0]"),
    "markup": lambda rng, n: (fill(markup, rng, n), "0"),
    "records": lambda rng, n: ("", f"[{fill(row, rng, n)[:-2]}]"),
}
TINY: dict[str, Callable[[random.Random], tuple[str, str]]] = {
    "Chinese": lambda rng: ("", string(chinese(rng)[: rng.randint(1, 3)])),
    "code": lambda rng: ("", string(escapes(rng))),
    "numbers": lambda rng: ("", f"[{rng.randint(-99, 99)},{rng.randint(0, 99) / 2}]"),
    "nesting": lambda rng: (
        "",
        rng.choice(["[[[%d]]]", "[[],%d]", '{"k":[%d]}']) % rng.randrange(999),
    ),
    "markup": lambda rng: (rng.choice(["x^{%d} ", "[x%d]: ", "[%d,9) "]) % rng.randrange(999), "0"),
    "records": lambda rng: (
        "",
        f'[{{"name":"b","qty":{rng.randrange(99)},"paid":true,"note":null}}]',
    ),
}
# For each kind, the argument's type in Python, and the way in which Rust extracts it.
TYPES: dict[str, tuple[Any, str]] = {
    "Chinese": (str, "extract_text"),
    "code": (str, "extract_text"),
    "numbers": (list[float], "extract_numbers"),
    "nesting": (list[Any] | dict[str, Any], "extract_any"),
    "markup": (int, "extract_any"),
    "records": (list[Row], "extract_rows"),
}


def cases(kind: str, size: str) -> Iterator[Case]:
    rng, (length, count) = random.Random(kind + size), SIZES[size]
    for _ in range(count):
        is_tiny = size == "30 B"
        prose, argument = TINY[kind](rng) if is_tiny else KINDS[kind](rng, length - 60)
        yield Case(prose, argument, json.loads(argument), is_fenced=not is_tiny)

"""Made-up replies of five kinds and three sizes, unlike those of the corpus. Each is a tool call."""

import json
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass

# Each size, and how many replies are drawn for it.
SIZES = {"30 B": (30, 20_000), "1 KB": (1000, 2000), "10 MB": (10_000_000, 1)}


@dataclass
class Case:
    reply: str
    # The same with a trailing comma, and with its strings' line breaks written raw.
    sloppy: str
    answer: str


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
    kinds = [rng.randrange(100_000), round(rng.uniform(-9, 9), 4), rng.random() * 1e-7]
    return f"{rng.choices(kinds, [10, 10, 1])[0]}, "


def nest(rng: random.Random) -> str:
    pairs = rng.choices([("[", "]"), ('{"k":', "}")], k=rng.randint(20, 200))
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
}


def cases(kind: str, size: str) -> Iterator[Case]:
    rng, (length, count) = random.Random(kind + size), SIZES[size]
    for _ in range(count):
        if size == "30 B":
            (prose, argument), frame = TINY[kind](rng), "{}{}"
        else:
            (prose, argument), frame = KINDS[kind](rng, length - 60), "{}\n```json\n{}\n```"
        answer = f'{{"tool":"a","args":{{"x":{argument}}}}}'
        raw_breaks = "\\\\".join(part.replace("\\n", "\n") for part in answer.split("\\\\"))
        yield Case(frame.format(prose, answer), frame.format(prose, raw_breaks[:-1] + ",}"), answer)

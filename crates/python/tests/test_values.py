"""The objects are those of `json.loads`, whichever pass indexed the answer."""

import json
import random

import jsift
import pytest


def random_value(rng, depth):
    def text():
        return "".join(rng.choices(rng.choice(["a", "ab", 'a"\\é風\0 ,:']), k=rng.randrange(36)))

    kind = rng.randrange(6 if depth else 4)
    if kind == 4:
        return [random_value(rng, depth - 1) for _ in range(rng.randrange(5))]
    if kind == 5:
        return {text(): random_value(rng, depth - 1) for _ in range(rng.randrange(5))}
    return text() if kind else rng.choice([None, True, False, -7, 2.5e-9, 10**30])


@pytest.mark.parametrize("indent", [None, 3, "\t\r"])
@pytest.mark.parametrize("around", ["{}", "See [1].\n```json\n{}\n```\nOr [2] and {{x}}."])
def test_random_answers(indent, around):
    rng, policy = random.Random(1), jsift.Policy(keys=["k"], latex_check=False)
    for _ in range(300):
        value = {"k": [random_value(rng, 4)]}
        reply = around.format(json.dumps(value, indent=indent, ensure_ascii=rng.random() < 0.5))
        # To `==`, True is 1.
        assert repr(policy.extract(reply)) == repr(policy.decide(reply).value) == repr(value)


def test_the_answer_need_not_be_the_latest_value():
    assert jsift.extract('{"k": 1} {"other": 2}', keys=["k"]) == {"k": 1}
    assert jsift.extract('{"k": 2} [1, 2 and so on]', keys=["k"]) == {"k": 2}
    assert jsift.extract('{"k": 3}', keys=["k"], wrappers="w") == {"k": 3}

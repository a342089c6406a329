"""Replies that are built to be slow.

In a pattern, each part between « and » is repeated, and each `#` in it becomes a new number.
"""

import re
from functools import lru_cache

REPEATED = re.compile("«(.*?)»", re.DOTALL)


@lru_cache(maxsize=2)
def expand(pattern: str, size: int) -> str:
    """The text of about `size` characters."""
    count = size // len("".join(REPEATED.findall(pattern)).replace("#", "000000"))

    def repeat(part: re.Match[str]) -> str:
        if "#" not in part[1]:
            return part[1] * count
        pieces = part[1].split("#")
        return "".join(str(number).join(pieces) for number in range(100_000, 100_000 + count))

    return REPEATED.sub(repeat, pattern)


# fmt: off
RUNS = {
    "openers": [
        "{", "[", "[1,", '{"a":', "[0, 1) ", "{'a':", "['", "/*{", "\\[", "{x", "a[",
    ],
    "markers": [
        "<think>", "</think>\n", "<think>x</think>", "[THINK]", "◁", "<", "<|", '{"a"}</think>\n',
        "<a b=", "<|x|>{}", "</s>", "<tool_call>",
    ],
    "quotes": [
        '"', '"{\\"', '"[', '{"a":"x\n', "{“a", '[]"', '"{}"\n',
    ],
    "backslashes": [
        "\\", '"\\\\', '{"a":"\\frac ', '{"a":"$\\neq$"}',
    ],
    "fences": [
        "`", "```json\n", "~~~\n", '```\n{"a":1}\n```\n', "```{",
    ],
    "surroundings": [
        "\nObservation: {} ", "\nUser: []\n", "```python\nx = {}", "[\n> ", "{}\na: 1",
        '{"a":"..."}',
    ],
    "candidates": [
        '{"a":1} ', '{"a":1}, ', "[1] ", "{}", "{a: 1,} ", "], ", '{"tool":"a","args":{}}\n',
    ],
}

CALLS = {
    "call openers": [
        "«<tool_call>»", "«<tool_call>t»", "«<tool_calls>[»", "«<function=»", "«<function=t>»",
        '«<invoke name="»', '«<invoke name="t">»', '«<｜DSML｜invoke name="t">»',
        '«<|open|>call tool="t"<|sep|>»', "«[TOOL_CALLS]»", "«[TOOL_CALLS]t[ARGS]{»",
        "«<|tool_call_begin|>functions.t:0»", "«<｜tool▁call▁begin｜>t<｜tool▁sep｜>»",
        "«<|tool_call>call:t{»", "«`<tool_call>` »", '«{"function":»', '«{"tool_calls":[»',
        "«</tool_call>»", "<tool_call>« »", "<tool_call>«t»", '<invoke« a="b"»>',
    ],
    "unclosed arguments": [
        "«<function=t><parameter=a>x»", "«<tool_call>t<arg_key>a</arg_key><arg_value>x»",
        '«<invoke name="t"><parameter name="a">x»', '«<|tool_call>call:t{a:<|"|>»',
        "<function=t>«<parameter=a>»", "<tool_call>t«<arg_key>»", "<function=t><parameter=a>«x»",
        "<function=t><parameter=a>«<»", "<function=t><parameter=a>«</parameter»",
        "<function=t><parameter=a>«</parameter>x»", "<function=t><parameter=a>«</function>»",
        '<function=t><parameter=a>«</think>{"»', '<|tool_call>call:t{a:<|"|>«}<tool_call|>»',
        '[TOOL_CALLS]t[ARGS]{"a":"«}[TOOL_CALLS]»', "[t(a='«)]»", '[t(a="""«"")]\n»',
    ],
    "many arguments": [
        "<function=t>«<parameter=k#>\nx\n</parameter>»</function>",
        "<function=t>«<parameter=a>x</parameter>»</function>",
        "<tool_call>t«<arg_key>k#</arg_key><arg_value>1</arg_value>»</tool_call>",
        '<invoke name="t">«<parameter name="k#">x</parameter>»</invoke>',
        '<|tool_call>call:t{«k#:<|"|>x<|"|>,»a:<|"|>x<|"|>}<tool_call|>',
        '[TOOL_CALLS]t[ARGS]{«"k#":1,»"a":"x"}', "[t(«k#=1, »a='x')]",
    ],
    "many calls": [
        '«<tool_call>{"name":"t","arguments":{}}</tool_call>»',
        "«<tool_call>{'name':'t','arguments':null,}</tool_call>»",
        "«Next. <function=t><parameter=a>x</parameter></function>»",
        "«[TOOL_CALLS]t[CALL_ID]#[ARGS]{}»", "«<tool_call>t</tool_call></think>»",
        '{"tool_calls":[«{"name":"t","arguments":{}},»{"name":"t","arguments":{}}]}',
        "[«t(a='x'), »t()]", "«<function=u#>{}</function>»",
    ],
    "deep literals": [
        "[t(a=«[»", "[t(a=«(»", "[t(a=«{'a':»", "[t(a=«-»1)]", "[t(b=[«[[[[[[[[(1,)]]]]]]]],»])]",
        "[t(a=«'x' »)]", "[t(a='«\\\\»')]", "<|tool_call>call:t«{a:»", "<|tool_call>call:t{a:«[»",
        "<function=t><parameter=b>«[»</parameter></function>",
    ],
    "`Action:` lines": [
        "«Action:»", "«Action: t\n»", "«Action Input: {\n»", "«Thought: x\n»",
        "«Action: t\nAction Input: »", "«Action: t\nAction Input: {}\n»",
        "«Action: t\nAction Input: {}\nObservation: x\n»", "«Final Answer: x\n»",
        "Action: t«\n»Action Input: {}", "Action: «t »\nAction Input: {}",
    ],
    "`to=` and `>>>`": [
        "« to=»", "« to=functions.t»", "« to=functions.t<|message|>{»",
        "«<|start|>assistant to=functions.t<|channel|>commentary<|message|>{}<|end|>»",
        " to=functions.t«<|channel|>commentary »", "«>»", "«>>>t»", "«>>>t\n»", "«>>>t\n{}»",
        "«>>>all\nx»",
    ],
    "`name(`": [
        "«t(»", "«[t(»", "«t(a=»", "«t(a='\n»", "«t()\n»", "«[t(a=1)] x\n»", "«t.»t()", "[«t»()]",
    ],
}

KEYS = [
    "{«k#:1,»a:1}", '{"a":1«,k:1»}', "{«:»}", "[«{k:1},»1]", "{«'k#':1,»'role':'x'}",
    '{"a":1,"tool":"t"«,"k#":1»}', '{«"a":1,»"a":1}', '{"a":1«,"k#":1»}\n{«"k#":1,»"a":1}',
    '«{"a":1,"b":2,"c":3}\n{"c":3,"b":2,"a":1}\n»', '{"a":{«"b":[1],»"b":[1]}}',
    '{"a":{"b":[«1,»1],"b":[«1,»1]}}', '{"a":[«{"k#":1},»1]}',
    '{"a":{"b":[«1,»1]«,"c":1»}}', '{"a":{"b":1.«0»«,"b":1.0»}}', '{"a":{"b":[« »]«,"b":[]»}}',
]

TAGS = [
    "«<answer>»", "«</answer>»", "«<answer></answer>»", "«<answer »", '<answer«  a="b"»>',
    "«<plan>»", "«</plan>»", "«<plan>x</plan>»", "«<plan»", "«<think><answer></think>»",
    '«<plan>{"a":1}</plan>»<answer>{"a":1}</answer>', '<answer>{"a":"«</answer>»"}</answer>',
    '<answer>{"a":"«<plan>»"}</answer>', '«{"a":"<plan>"} »', '«{"a":"<answer>"} »',
    '«<plan>{"</plan>»', '«<plan>[</plan>»', '«{"b":"<plan></plan>»', "«`<answer>` »",
    "«<plan><think></plan>»", "«<plan></think>»", "«<answer>[</answer>»", "«[<plan></plan>»",
]

WRAPPERS = [
    '«{"result":»', '{«"result":{"a":1},»"x":1}', '{«"result":{"b":1},»"x":1}', '«{"result":{}} »',
    '{"result":{«"k#":1,»"a":1}}', '{"a":[«1,»1],"b":[«1,»1]}', '{"a":1«,"b":1»}',
    '{"a":[« »]«,"b":[]»}', '{"a":[«[1],»1]}', '{"a":[1]}«\n"a" »', '{"a":[1]}«\nresult: »',
]

SCHEMAS = [
    '{"a":1,"unique":[«#,»1]}', '{"a":1,"unique":[«{"k":#},»1]}', '{"a":1,"unique":[«[#.5],»1]}',
    '{"a":1,"unique":[«1.00000000000000000000#,»1]}', '{"a":1,"unique":[«1e#,»1]}',
    '{"a":1,"unique":[{«"k#":1,»"a":1},{"a":2«,"k#":1»}]}', '{"a":1,"closed":{«"k#":1,»"a":1}}',
    '{"a":1,"closed":{«"x#":1,»"a":1}}', '{"a":1,"numbers":[«7»]}', '{"a":1,"numbers":[0.«7»]}',
    '{"a":1,"numbers":[1e«9»]}', '{"a":1,"numbers":[«7e300,»7]}', '{"a":1,"numbers":[«true,»7]}',
    '{"a":1,"text":"«a»!"}', '{"a":1,"colours":[«"red",»"tan"]}',
    '{"a":1,"tree":[«[[[[[[[[1]]]]]]]],»1]}', '{"a":1,"tree":[«[[[[[[[[true]]]]]]]],»1]}',
    '{"a":1,"tree":' + "[" * 100 + "«1,»true" + "]" * 100 + "}",
    '{"a":1,"pets":[«{"kind":"dog","age":1},»{"kind":"eel"}]}',
]

COERCIONS = [
    '{"a":1,"numbers":[«"7",»7]}', '{"a":1,"numbers":["«7»"]}', '{"a":1,"numbers":"[«7,»7]"}',
    r'{"a":1,"numbers":"[«\"7\",»7]"}', '{"a":1,"numbers":"«[»"}', '{"a":1,"colours":[«"Red",»"red"]}',
    '{"a":1,"pets":[«{"kind":"dog","age":"1"},»{"kind":"cat"}]}', '{"a":1,"tree":[«"[1]",»1]}',
    '{"a":1,"pets":[{«"k#":1,»"age":"1","kind":"dog"}]}', '{"a":1,"closed":{«"x#":"1",»"a":1}}',
    '{"é":1,"a":1,"numbers":[«"7",»7,]}', '{"a":1,"pets":[{«"age":"1",»"kind":"dog"}]}',
    '{"a":1,"tree":' + "[" * 100 + '«"1",»1' + "]" * 100 + "}",
]

REPAIRS = [
    "{'é':1,'a':[«'é',»]}", '{"a":"«é "b" »c"}', '{«"k#":"é"\n»"a":1}', '{"a":[«{}\n»{}]}',
    '{"a":[«1, /* é */ »1]}', '{"a":[«1, // x\n»1]}', r'{"a":"«C:\temp\new »"}',
    r'{"a":"«\bx\d »"}', r'{"a":[«"\(x\)",»1]}', '«{"a":"b "c" d" e} »', '{"a":"«", »"}',
    r'"{\"a\":[«\"x\",»1]}"', '{"a":"«\n»"}', r'{"a":"«$\n»"}', r'{"a":"«\\\\x»"}',
]

PARTS = [
    '{"a":[«1,»1]}', '{"a":[«"é",»1]}', '{"a":[«{"é":[]},»1]}', '{"a":"«é»"}', r'{"a":"«\ud83d\ude00»"}',
    '{"a":0.«1»}', '{"a":«1»}', '{"a":1,"«k»":[«1,»1]}', '{"a":« »1}', '«é: {"a":[1]}\n</think>»',
    '{"a":' + "[" * 400 + "«1,»1" + "]" * 400 + "}", '«é:\n{"b":1}\n»', '«é» {"a":[«1,»1]}',
]
# fmt: on

"""Archives that are built to be slow, as patterns, with the words of the command that reads them."""

REPLY = '"reply":"[1]"'
STOP = '{"choices":[{"index":0,"delta":{},"finish_reason":"stop"}]}'
CALL = '"type":"function","function":{"name":"t","arguments":"{}"}'
CALLS = '{"choices":[{"finish_reason":"tool_calls","message":{"role":"assistant","tool_calls":['
CALL_CHUNK = '{"choices":[{"index":0,"delta":{"tool_calls":[{%s,' + CALL + "}]}}]},"
TOOL_USE = '{"type":"tool_use","id":"#","name":"t","input":{}}'
BLOCK = '{"type":"content_block_start","index":#,"content_block":' + TOOL_USE + "}"

# fmt: off
RESPONSES = [
    '{«"k#":1,»' + REPLY + "}", '{"reply":[«"[1]",»"[1]"]}', '{"id":"«x»",' + REPLY + "}",
    '{"choices":[«{"text":"[1]","finish_reason":"stop"},»{"text":"[1]"}]}',
    '{"reply":[«"[1]",»"[1]"],"finish_reason":[«"stop",»"stop"]}',
    '{«"k#":1,»"reply":[«"[1]",»"[1]"]}',
    CALLS + '«{"id":"#",' + CALL + "},»{" + CALL + "}]}}]}",
    '{"messages":[«{"role":"user","content":"x"},»{"role":"assistant","content":"[1]"}]}',
    '{"messages":[«{"role":"assistant","content":"x"},»{"role":"assistant","content":"[1]"}]}',
    '{"type":"ai","content":[«{"type":"text","text":" "},»{"type":"text","text":"[1]"}]}',
    '{"doc_id":1,"resps":[«["[1]"],»["[1]"]]}', '{"prompt":"«x»","generated_text":"«x»[1]"}',
    '{"attributes":[«{"key":"k#","value":{}},»{}],' + REPLY + "}",
    """{"response":"{'choices': [«{'text': '[1]', 'logprobs': None}, »{'text': '[1]'}]}"}""",
]

CHUNKS = [
    '{"response":[«{"choices":[{"index":0,"delta":{"content":" "}}]},»' + STOP + "]}",
    '{"response":[«{"choices":[{"index":#,"delta":{"content":"[1]"}}]},»' + STOP + "]}",
    '{"response":[«' + CALL_CHUNK % '"index":#' + "»" + STOP + "]}",
    '{"response":[«' + CALL_CHUNK % '"index":0,"id":"#"' + "»" + STOP + "]}",
    r'{"response":"«data: {\"choices\":[{\"index\":0,\"delta\":{\"content\":\" \"}}]}\n\n»"}',
    r'{"response":"data: {\"choices\":[]}\n\n«: ping\n»"}',
    '{"response":[{"type":"message_start","message":{}},«' + BLOCK + ',»{"type":"message_stop"}]}',
]

WRAPPERS = [
    '{«"k#":[],»"results":[{' + REPLY + "}]}", '{«"k#":[{"x":1}],»"results":[{' + REPLY + "}]}",
    '{"config":"«x»","results":[{' + REPLY + "}]}", '{"results":[«{' + REPLY + "},»{}]}",
    '{\n"results":[{' + REPLY + '}]«,\n"k#":{"x":[{"y":1}]}»}',
    '{\n"«k»":{«"k#":[{"x":1}],»"x":1},"results":[{' + REPLY + "}]}",
]

TABLES = [
    "«k#,»reply\n«1,»[1]\n", 'id,reply\n1,"«""»"\n', 'id,reply\n1,"«\n»[1]"\n', "id,reply\n«\n»1,[1]\n",
    'id,reply\n«1,"[1]\n»', "id,reply\n1,[1]«,»\n", "«column,»reply\n«1,»[1]\n",
]

SCORES = [
    '{"reply":{"a":{«"k#":1,»"z":1}},"gold":{"z":1«,"k#":1»}}', '{"reply":{"a":«7»},"gold":«7».0}',
    '{"reply":{"a":1e«9»},"gold":1e«9»}', '{"reply":{"a":"«1,000»"},"gold":1}',
    '{"reply":{"a":"«x »1"},"gold":"1« y»"}', r'{"reply":{"a":"«\\boxed{»1"},"gold":1}',
    '{"reply":{"a":"«É»"},"gold":"«é»"}', '{"reply":{"a":[«1.0,»1]},"gold":[«1,»1]}',
    '{"reply":{"a":{«"k":1,»"z":1}},"gold":{"z":1«,"k":1»}}',
]

CAUSES = [
    '{"model":"m","reply":{«"k#":1,»"z":1}}', '{"model":"m","reply":{"«a»":1}}', '«{"model":"#","reply":{"k#":1}}\n»',
    '{"model":"m","reply":"«{\\"k#\\":1} »"}', '{"model":"m","reply":"{«k#:1,»a:1}"}',
]

# Each holds two answers, one for the preset `first` and one for `last`.
DIFFERENCES = [
    r'{"reply":"{«\"k#\":1,»\"z\":1} {\"z\":2«,\"k#\":1»}"}', '{"reply":"[«1,»1] [«2,»1]"}',
    r'{"reply":"{«\"k#\":1,»\"z\":1} {«\"j#\":1,»\"z\":1}"}', '{"reply":"[«1,»1] [«1,»2]"}',
    r'{"reply":"[\"«ab»\"] [\"«ba»\"]"}', '«{"model":"#","reply":"[1,#] [2,#]"}\n»',
    '{"reply":"' + "[" * 400 + "«1,»1" + "]" * 400 + " " + "[" * 400 + "«1,»2" + "]" * 400 + '"}',
]

SECRETS = [
    '{"reply":"«password=»"}', '{"reply":"«-----BEGIN PRIVATE KEY-----»"}', '{"reply":"«sk-»"}',
    r'{"reply":"«\"token\":[»"}', '{"reply":"«a://b:»"}', '{"reply":"«password: 1 »"}',
]
# fmt: on

PAGE = ["--policy", "first", "--policy", "last", "--html", "page.html", "--examples", "9"]
TRUTH = ["batch", "--select", "a", "--truth", "gold", "--match"]
# For each family: its patterns, the name of their file, and the commands.
ARCHIVES = {
    "responses and logs": (
        RESPONSES,
        "in.jsonl",
        [["batch"], ["batch", "-o", "out.csv"], ["batch", "--all", "--policy", "tool-call"]],
    ),
    "saved streams": (CHUNKS, "in.jsonl", [["batch"]]),
    "records in an object": (WRAPPERS, "in.json", [["batch"], ["batch", "--records", "/results"]]),
    "CSV": (TABLES, "in.csv", [["batch"]]),
    "`--truth`": (SCORES, "in.jsonl", [[*TRUTH, how] for how in ("exact", "number", "text")]),
    "`--why`": (CAUSES, "in.jsonl", [["batch", "--key", "answer", "--why", "--by", "model"]]),
    "`compare`": (DIFFERENCES, "in.jsonl", [["compare", *PAGE]]),
    "secrets": (SECRETS, "in.jsonl", [["batch", "--quarantine", "kept"]]),
}

import jsift


def pieces(events):
    return [
        (event["event"], event.get("path"), event.get("text", event.get("value")))
        for event in events
        if event["event"] in ("value", "text", "cleared")
    ]


def test_partial_needs_no_option_and_adds_no_events():
    stream = jsift.Policy(repair=True).stream()
    assert stream.partial() is None
    assert not pieces(stream.push('{"a": "x\ny \\ud83d'))
    first = stream.partial()
    assert not pieces(stream.push('\\ude00", "n": 12345678901234567890'))
    assert (first, stream.partial()) == ({"a": "x\ny "}, {"a": "x\ny 😀"})
    stream.push("}")
    assert stream.partial() == stream.finish().value == {"a": "x\ny 😀", "n": 12345678901234567890}
    stream.reset()
    assert stream.partial() is None


def test_events_carry_a_path_and_a_piece():
    stream = jsift.Policy().stream(partial_events=True)
    events = stream.push(b'{"a/b": [null, "x\xe9\xa2')
    assert pieces(events) == [
        ("value", "", {}),
        ("value", "/a~1b", []),
        ("value", "/a~1b/0", None),
        ("value", "/a~1b/1", ""),
        ("text", "/a~1b/1", "x"),
    ]
    events[-1]["path"] = "changed by the caller"
    assert stream.push(b"\xa8") == [
        {"event": "text", "provisional": True, "path": "/a~1b/1", "text": "風"}
    ]
    assert pieces(stream.push('"]}\n</think>\n')) == [("cleared", None, None)]


def test_finish_puts_the_answer_in_place():
    stream = jsift.Policy().stream(partial_events=True)
    assert not pieces(stream.push('I would say {"n": 1}'))
    assert stream.finish().value == {"n": 1}
    assert pieces(stream.events()) == [("value", "", {}), ("value", "/n", 1)]


def test_a_repeated_key_has_no_partial_answer():
    stream = jsift.Policy().stream()
    stream.push('{"n": 1, "n": 2,')
    assert stream.partial() is None

//! Under the default policy, `decide` allocates nothing.

use allocation_counter::measure;
use jsift::Policy;

#[test]
fn no_reply_makes_decide_allocate() {
    let cases = std::fs::read_to_string(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../snapshots/cases.jsonl"
    ));
    let reply = |line: &str| {
        line.parse::<serde_json::Value>().unwrap()["reply"].as_str().unwrap().to_owned()
    };
    let replies: Vec<_> = cases.unwrap().lines().map(reply).collect();
    let long_names = "keys = ['answer:string', 'a name too long to be stored inline']";
    for settings in
        ["", "type = 'array'", "keys = ['answer']", "keys = ['ideas:array']", long_names]
    {
        let policy = Policy::from_toml(settings).unwrap();
        for reply in &replies {
            assert_eq!(
                measure(|| drop(policy.decide(reply))).count_total,
                0,
                "{settings}: {reply}"
            );
        }
    }
}

#[test]
fn the_counter_sees_an_allocation() {
    assert!(measure(|| drop(Policy::from_toml("keys = ['a']"))).count_total > 0);
}

#[test]
fn a_warm_stream_allocates_nothing() {
    let policy = Policy::from_toml("keys = ['ideas:array']").unwrap();
    let reply =
        format!("<think>風 {{}}</think>See [1]: {{\"ideas\": [{}1]}}", "{\"é\": 1}, ".repeat(99));
    let mut stream = policy.stream();
    let mut run = || {
        stream.reset();
        reply.as_bytes().chunks(4).for_each(|chunk| _ = stream.push(chunk));
        assert!(stream.finish().is_ok());
    };
    run();
    assert_eq!(measure(run).count_total, 0);
}

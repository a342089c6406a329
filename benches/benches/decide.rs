//! `Policy::decide` on made-up replies of each kind, and on texts built to be slow.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use jsift::{Policy, Reason};

fn time(c: &mut Criterion, id: (&str, BenchmarkId), reply: &str, expected: Option<Reason>) {
    let policy = Policy::builder().key("answer").build().unwrap();
    assert_eq!(policy.decide(reply).err().map(|rejection| rejection.reason()), expected);
    c.benchmark_group(id.0)
        .throughput(Throughput::Bytes(reply.len() as u64))
        .sample_size(20)
        .bench_function(id.1, |b| b.iter(|| policy.decide(black_box(reply))));
}

fn replies(c: &mut Criterion) {
    let sentence = "Each crate holds twelve plums, so three hold thirty-six. ";
    let row = r#"{"id": 17, "tags": ["a", "b"], "ok": true}, "#;
    let cases = [
        ("tiny", r#"{"answer": "positive"}"#.to_owned(), None),
        (
            "fenced",
            format!("```json\n{{\"why\": \"{}\", \"answer\": 36}}\n```", sentence.repeat(10)),
            None,
        ),
        ("dense", format!("{{\"answer\": [{}null]}}", row.repeat(200)), None),
        ("reasoning", format!("<think>{}</think>{{\"answer\": 36}}", sentence.repeat(1800)), None),
        (
            "malformed",
            format!("{{\"why\": \"\n{}\"}}", sentence.repeat(10)),
            Some(Reason::Malformed),
        ),
    ];
    for (name, reply, expected) in cases {
        time(c, ("replies", BenchmarkId::from_parameter(name)), &reply, expected);
    }
}

/// Linear time shows as the same rate at both sizes.
fn hostile(c: &mut Criterion) {
    let cases = [
        ("{", Reason::Malformed),
        ("[1,", Reason::TooDeep),
        ("[0, 1) ", Reason::NoJson),
        ("<think>", Reason::Truncated),
        ("\"", Reason::NoJson),
    ];
    for (unit, expected) in cases {
        for megabytes in [5, 50] {
            let reply = unit.repeat(megabytes * 1_000_000 / unit.len());
            time(c, ("hostile", BenchmarkId::new(unit, megabytes)), &reply, Some(expected));
        }
    }
}

criterion_group!(benches, replies, hostile);
criterion_main!(benches);

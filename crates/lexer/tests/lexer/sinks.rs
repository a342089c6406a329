//! `scan`, and the ways in which a sink steers the lexer.

use jsift_lexer::{
    Broken, Input, Kind, Lexer, Marker, Observer, Options, Sink, Span, Then, next_marker, scan,
};

use crate::check::each_vectors;
use crate::generate::{for_all, options, soup};
use crate::{markers, oracle};

struct Recorder<F> {
    spans: Vec<Span>,
    gives_up: bool,
    then: F,
}

impl<F> Observer for Recorder<F> {}

impl<F: FnMut(Span) -> Then> Sink for Recorder<F> {
    fn gives_up_when_broken(&self) -> bool {
        self.gives_up
    }

    fn span(&mut self, _: &[u8], span: Span) -> Then {
        self.spans.push(span);
        (self.then)(span)
    }
}

/// The spans that `scan` gives a sink which answers each with `then`.
pub fn scan_with(
    text: &str,
    options: Options,
    gives_up: bool,
    then: &dyn Fn(Span) -> Then,
) -> Vec<Span> {
    let start = || Recorder { spans: Vec::new(), gives_up, then };
    scan(text.as_bytes(), &options, start, |sink| std::mem::take(&mut sink.spans))
}

fn first_marker(text: &[u8], from: usize) -> Option<usize> {
    (from..text.len()).find(|&at| Marker::at(text, at).is_some())
}

#[test]
fn scan_gives_the_oracles_spans_until_the_sink_stops() {
    for_all(2000, (soup(), options()), |(text, options)| {
        let expected = oracle::spans(text.as_bytes(), options);
        for options in each_vectors(options) {
            let scan = |then: &dyn Fn(Span) -> Then| scan_with(&text, options, false, then);
            assert_eq!(scan(&|_| Then::Continue), expected);
            assert_eq!(scan(&|span| Then::ResumeAt(span.end)), expected);
            assert_eq!(scan(&|_| Then::Stop), expected[..expected.len().min(1)]);
        }
    });
}

#[test]
fn the_run_after_a_stop_goes_on_behind_the_span() {
    for_all(1000, (soup(), options()), |(text, options)| {
        let expected = oracle::spans(text.as_bytes(), options);
        let mut lexer = Lexer::new(options);
        let mut sink = Recorder { spans: Vec::new(), gives_up: false, then: |_| Then::Stop };
        for count in 1..=expected.len() + 1 {
            lexer.run(text.as_bytes(), Input::Complete, &mut sink);
            assert_eq!(sink.spans, expected[..count.min(expected.len())]);
        }
    });
}

#[test]
fn a_sink_resumes_in_prose_behind_or_inside_a_span() {
    let cases: [(&str, usize, &[&str]); 8] = [
        ("[1] [2] [3]", 7, &["[3]"]),
        ("[1] [2]", 7, &[]),
        ("[[1], [2]]", 1, &["[1]", "[2]"]),
        ("<think>[1] a <think></think>", 1, &["[1]", "</think>"]),
        // A string is skipped unless the sink has read its opening quote.
        ("[1]\n  \"see [2]\"", 4, &[]),
        ("[1]\n  \"see [2]\"", 6, &[]),
        ("[1]\n  \"see [2]\"", 7, &["[2]"]),
        ("[1]   \"see [2]\"", 4, &["[2]"]),
    ];
    for (text, at, expected) in cases {
        let then = |span: Span| if span.start == 0 { Then::ResumeAt(at) } else { Then::Continue };
        let spans = scan_with(text, Options::default(), false, &then);
        let found: Vec<_> = spans[1..].iter().map(|span| &text[span.range()]).collect();
        assert_eq!(found, expected, "{text} from {at}");
    }
}

#[test]
fn a_sink_may_resume_right_behind_the_start_of_any_span() {
    for_all(2000, (soup(), options()), |(text, options)| {
        let spans = scan_with(&text, options, false, &|span| Then::ResumeAt(span.start + 1));
        assert!(spans.is_sorted_by(|first, second| first.start < second.start));
    });
}

#[test]
fn giving_up_runs_a_plainly_broken_container_to_the_end_unless_a_marker_follows() {
    let cases: [(&str, &[&str]); 4] = [
        ("{\"a\"} [1]", &["{\"a\"} [1]"]),
        ("{a: 1} [1]", &["{a: 1}", "[1]"]),
        ("{\"a\"} </think> {\"b\"} [1]", &["{\"a\"}", "</think>", "{\"b\"} [1]"]),
        ("{\"a\":[/THINK]\n[1]", &["{\"a\":", "[/THINK]", "[1]"]),
    ];
    for (text, expected) in cases {
        let spans = scan_with(text, Options::default(), true, &|_| Then::Continue);
        assert_eq!(spans.iter().map(|span| &text[span.range()]).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn giving_up_changes_no_fault_and_hides_no_marker() {
    for_all(4000, (soup(), options()), |(text, options)| {
        let expected = oracle::spans(text.as_bytes(), options);
        let found = scan_with(&text, options, true, &|_| Then::Continue);
        if found == expected {
            return;
        }
        let (last, before) = found.split_last().unwrap();
        assert_eq!(before, &expected[..before.len()]);
        let whole = expected[before.len()];
        let Kind::Broken(broken @ Broken { plainly: true, .. }) = whole.kind else {
            panic!("gave up at {whole:?}");
        };
        let kind = Kind::Broken(Broken { closed: false, ..broken });
        assert_eq!(*last, Span { start: whole.start, end: text.len(), kind });
        assert_eq!(first_marker(text.as_bytes(), whole.end), None);
    });
}

#[test]
fn the_next_marker_is_found_from_every_offset() {
    let check = |text: &[u8]| {
        for from in 0..=text.len() {
            assert_eq!(next_marker(text, from), first_marker(text, from));
        }
    };
    for marker in markers::all() {
        for lead in ["", "a", "/", "[", "[/", "<", "◁", "×"] {
            check([lead, marker, marker].concat().as_bytes());
        }
    }
    for_all(100, soup(), |text| check(text.as_bytes()));
}

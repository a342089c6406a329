//! Random values, whole, damaged and cut short.

use jsift_lexer::{Fault, FaultKind, Kind, Options, Span, value_end};

use crate::check::{agrees, is_one_value, lex, serde_accepts, with_fences};
use crate::generate::{for_all, mutated, value};

#[test]
fn a_valid_value_is_one_span() {
    for_all(1000, value(), |text| {
        assert!(serde_accepts(text.as_bytes()));
        assert!(is_one_value(text.as_bytes(), &agrees(&text, with_fences())));
    });
}

#[test]
fn a_mutated_value_is_one_value_just_when_serde_json_accepts_it() {
    for_all(3000, mutated(value()), |text| {
        assert_eq!(is_one_value(&text, &agrees(&text, with_fences())), serde_accepts(&text));
    });
}

#[test]
fn every_prefix_of_a_value_is_one_truncated_span() {
    for_all(200, value(), |text| {
        for len in 1..text.len() {
            let spans = agrees(&text.as_bytes()[..len], with_fences());
            let [Span { start: 0, end, kind: Kind::Broken(broken) }] = spans[..] else {
                panic!("{len} bytes give {spans:?}");
            };
            let truncated = Fault { kind: FaultKind::Truncated, at: len };
            assert_eq!((end, broken.fault, broken.closed), (len, truncated, false));
        }
    });
}

#[test]
fn a_value_ends_where_it_does_whatever_follows() {
    for_all(300, (value(), mutated(value())), |(first, rest)| {
        let alone = lex(first.as_bytes(), with_fences());
        let text = [first.as_bytes(), &rest].concat();
        assert_eq!(agrees(&text, with_fences())[..1], alone);
        assert_eq!(value_end(&text, 0, &Options::default(), &mut ()), Ok(first.len()));
    });
}

#[test]
fn value_end_reads_a_value_of_any_type() {
    let end = |text: &str| value_end(text.as_bytes(), 1, &Options::default(), &mut ());
    for value in ["0", "-1.5e+3", "true", "false", "null", r#""a\"""#, "[]", "{}"] {
        for rest in ["", " ", ",1", "]", "}"] {
            assert_eq!(end(&format!(":{value}{rest}")), Ok(1 + value.len()), "{value}{rest}");
        }
    }
    for text in [":", ":-", ":1.", ":1e+", ":tru", ":\"a"] {
        assert_eq!(end(text), Err(Fault { kind: FaultKind::Truncated, at: text.len() }), "{text}");
    }
    for (text, at) in [(":]", 1), (": 1", 1), (":NaN", 1), (":01", 2), (":1.,", 3), (":truex", 5)] {
        assert_eq!(end(text), Err(Fault { kind: FaultKind::Malformed, at }), "{text}");
    }
}

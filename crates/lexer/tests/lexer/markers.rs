//! What each tag means.

use jsift_lexer::{Kind, Marker, Options};

use crate::check::{agrees, agrees_in_chunks};

/// The start and end of reasoning, as models write them.
pub const PAIRS: [(&str, &str); 22] = [
    ("<think>", "</think>"),
    ("<THINK>", "</Think>"),
    ("<thinking>", "</thinking>"),
    ("<antThinking>", "</antThinking>"),
    ("<reasoning effort=\"low\">", "</reasoning>"),
    ("<thought_process>", "</thought_process>"),
    ("<scratchpad>", "</scratchpad>"),
    ("<inner_monologue>", "</inner_monologue>"),
    ("<seed:think>", "</seed:think>"),
    ("<think:opensource>", "</think:opensource>"),
    ("[THINK]", "[/THINK]"),
    ("[BEGIN THOUGHT]", "[END THOUGHT]"),
    ("◁think▷", "◁/think▷"),
    ("<|channel|>analysis<|message|>", "<|end|>"),
    ("<|channel|>commentary<|message|>", "<|end|>"),
    ("<|open|>think<|sep|>", "<|close|>think<|sep|>"),
    ("<|channel>thought\n", "<channel|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|content_thinking|>", "<|end_message|>"),
    ("<｜begin▁of▁thinking｜>", "<｜end▁of▁thinking｜>"),
    ("<|im_start|>think\n", "<|im_start|>final"),
];

/// Markers that stand alone.
pub const OTHERS: [(&str, Kind); 19] = [
    ("[BEGIN FINAL RESPONSE]", FINAL),
    ("[Final Answer]", FINAL),
    ("<final_answer>", FINAL),
    ("<|begin_of_solution|>", FINAL),
    ("<|channel|>final<|message|>", FINAL),
    ("<|im_end|>", Kind::TurnEnd),
    ("<|eot_id|>", Kind::TurnEnd),
    ("<|im_start|>user", Kind::TurnEnd),
    ("<start_of_turn>user", Kind::TurnEnd),
    ("<｜end▁of▁sentence｜>", Kind::TurnEnd),
    ("<｜User｜>", Kind::TurnEnd),
    ("<tool_response>", Kind::TurnEnd),
    ("[TOOL_RESULTS]", Kind::TurnEnd),
    ("[INST]", Kind::TurnEnd),
    ("</s>", Kind::TurnEnd),
    ("<|speak|>", Kind::Divider),
    ("<unused95>", Kind::Divider),
    ("</draft>", Kind::Divider),
    ("<answer>", Kind::Divider),
];

const FINAL: Kind = Kind::Closer { ends_prompted: true };

pub fn all() -> Vec<&'static str> {
    let pairs = PAIRS.iter().flat_map(|&(start, end)| [start, end]);
    pairs.chain(OTHERS.iter().map(|&(marker, _)| marker)).collect()
}

fn kinds(text: &str) -> Vec<Kind> {
    agrees_in_chunks(text, Options::default(), &[1]);
    agrees(text, Options::default()).iter().map(|span| span.kind).collect()
}

#[test]
fn each_pair_encloses_reasoning() {
    let worded = [("analysisSo ", "assistantfinal"), ("Thinking...\n", "...done thinking.")];
    for (start, end) in PAIRS.into_iter().chain(worded) {
        let text = format!("{start}[1]{end}\n[2]");
        assert_eq!(kinds(&text), [Kind::Reasoning { closed: true }, Kind::Value], "{text}");
    }
}

#[test]
fn each_other_marker_has_its_kind() {
    for (marker, kind) in OTHERS {
        assert_eq!(kinds(&format!("So.\n{marker}\n")), [kind], "{marker}");
    }
}

#[test]
fn other_tags_and_signs_are_no_markers() {
    #[rustfmt::skip]
    let texts = [
        "<div>", "<think/>", "<your reasoning>", "<reason>", "<rethink>", "[Reasoning]", "[the end]",
        "<tool_call>", "<|python_tag|>", "[TOOL_CALLS]", "<|>", "<| x |>", "<|x|<1", "<final_notes>",
    ];
    for text in texts {
        assert_eq!(Marker::at(text.as_bytes(), 0), None, "{text}");
    }
    for text in ["analysis of it", "Thinking... so", "xs[final]", "It ends in `<|im_end|>`."] {
        assert_eq!(kinds(text), [], "{text}");
    }
}

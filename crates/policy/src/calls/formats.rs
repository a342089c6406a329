//! The formats in which models write tool calls. A new model is one row here, and one case in
//! `snapshots/calls.jsonl`.
//!
//! In a template, a space stands for any white space or none, and `(…)` for a part that may be
//! missing. These stand for what the model fills in:
//!
//! | field | what stands there |
//! |---|---|
//! | `{name}` | The tool's name. |
//! | `{words}` | The same, where it may hold spaces. |
//! | `{recipient}` | The same, behind `functions.` or else unlike a role's name. |
//! | `{numbered}` | `functions.name:0`, which is the call's id as well. |
//! | `{id}`, `{ignored}` | The call's id; a word that means nothing to a caller. |
//! | `{json}` | The arguments as a JSON object. |
//! | `{call}` | The whole call as JSON, with the same name. |
//! | `{literal}` | The arguments as Gemma writes an object. |
//! | `{elements}` | The arguments, each by the template `argument`. |
//! | `{key}`, `{text}` | An argument's name and its raw text. |
//! | `{lines}` | Raw text with a line break added at each end. |
//! | `{type}`, `{is_string}` | A JSON type's name; `true` or `false`. |

/// One marker of a format, and what it means.
#[derive(Clone, Copy)]
pub(super) enum Mark {
    /// Calls must follow: in JSON, in Python's syntax, or by any template.
    Opens(&'static str),
    /// The same, where the marker's last byte opens the list of calls.
    OpensList(&'static str),
    /// Ends a call, or a list of them. Servers often strip it.
    Closes(&'static str),
    /// The same, and no reasoning can be open any more.
    ClosesTurn(&'static str),
    /// The template of a call whose arguments are one value.
    Call(&'static str),
    /// The same, where all words before the call are thought.
    CallAfterThought(&'static str),
    /// The templates of a call and of each of its arguments.
    Elements { call: &'static str, argument: &'static str },
    /// Sets messages apart, and is no text for the user.
    Divides(&'static str),
    /// The same, but only at the very end of a reply.
    Ends(&'static str),
    /// Behind a call, starts a result that the model has invented.
    Result(&'static str),
    /// If it starts the reply, all is thought up to a call or an answer.
    Thought(&'static str),
    /// Ends such a thought, or starts the reply. All behind it is for the user.
    Answer(&'static str),
}

use Mark::{
    Answer, Call, CallAfterThought, Closes, ClosesTurn, Divides, Elements, Ends, Opens, OpensList,
    Result, Thought,
};

#[rustfmt::skip]
pub(super) const FORMATS: &[&[Mark]] = &[
    // Hermes, Qwen 2.5 and 3, Granite 4, Bielik, MiMo, Reka
    &[Opens("<tool_call>"), Closes("</tool_call>"), Ends("<|im_end|>"), Ends("<|end_of_text|>"), Ends("<sep>")],
    // Apriel, MiniMax M1
    &[Opens("<tool_calls>"), Closes("</tool_calls>"), Ends("<end_of_sentence>")],
    // Nemotron Nano 2
    &[Opens("<TOOLCALL>"), Closes("</TOOLCALL>"), Ends("<SPECIAL_12>")],
    // Cohere
    &[Opens("<|START_ACTION|>"), Closes("<|END_ACTION|>"), Ends("<|END_OF_TURN_TOKEN|>"),
      Divides("<|START_TEXT|>"), Divides("<|END_TEXT|>"), Divides("<|START_RESPONSE|>"), Divides("<|END_RESPONSE|>")],
    // Llama 3 and 4
    &[Opens("<|python_tag|>"), Opens("<|python_start|>"), Closes("<|python_end|>"),
      Ends("<|eot_id|>"), Ends("<|eom_id|>"), Ends("<|eot|>")],
    // GigaChat 3
    &[Opens("function call<|role_sep|>"), Opens("<|function_call|>"), Divides("<|message_sep|>")],
    // Granite 3, Phi-4 mini
    &[Opens("<|tool_call|>"), Closes("<|/tool_call|>"), OpensList("functools["), Ends("<|endoftext|>")],
    // InternLM
    &[Opens("<|action_start|>"), Opens("<|plugin|>"), Closes("<|action_end|>")],
    // LFM2
    &[Opens("<|tool_call_start|>"), Closes("<|tool_call_end|>")],
    // Gemma 3
    &[Opens("```tool_code"), Opens("```tool_call"), Ends("<end_of_turn>"), Ends("<eos>")],
    // Inkling
    &[Call("<|message_model|>{name}<|content_invoke_tool_json|> {call}"), Divides("<|message_model|>"),
      Divides("<|content_text|>"), Divides("<|end_message|>"), Ends("<|content_model_end_sampling|>")],

    // Mistral
    &[Opens("[TOOL_CALLS]"), Call("[TOOL_CALLS] {name} ([CALL_ID]{id}) ([ARGS]) {json}"), Ends("</s>")],
    // Kimi K2
    &[Opens("<|tool_calls_section_begin|>"), Closes("<|tool_calls_section_end|>"),
      Call("<|tool_call_begin|> {numbered} <|tool_call_argument_begin|> {json}")],
    // DeepSeek V3, R1 and V3.1
    &[Opens("<｜tool▁calls▁begin｜>"), Closes("<｜tool▁calls▁end｜>"), Closes("<｜tool▁call▁end｜>"),
      Call("<｜tool▁call▁begin｜>function<｜tool▁sep｜>{name} ```(json) {json} (```)"),
      Call("<｜tool▁call▁begin｜>{name}<｜tool▁sep｜> {json}"), Ends("<｜end▁of▁sentence｜>")],
    // gpt-oss, LLM-jp
    &[Call("to={recipient} (<|channel|>{ignored}) (<|constrain|>) (json) <|message|> {json}"),
      Call("<|channel|>commentary to={recipient} (<|constrain|>) (json) <|message|> {json}"),
      Call("<|channel|>analysis to={recipient} (<|constrain|>) ({ignored}) <|message|> {json}"),
      Call("to={recipient} json {json}"),
      ClosesTurn("<|call|>"), Divides("<|start|>assistant"), Divides("<|channel|>commentary<|message|>"),
      Divides("<|end|>"), Ends("<|return|>")],
    // Functionary 3.1, Llama 3.1
    &[Call("<function={name}> {json}"), Closes("</function>")],
    // Functionary 3.2
    &[Call(">>>{recipient} {json}"), Divides(">>>all\n")],
    // ReAct
    &[CallAfterThought("Action: (`){words}(`) Action Input: (```json) (```) {json} (```)"),
      CallAfterThought("**Action:** (`){words}(`) **Action Input:** (```json) (```) {json} (```)"),
      CallAfterThought("**Action**: (`){words}(`) **Action Input**: (```json) (```) {json} (```)"),
      Thought("Thought:"), Answer("Final Answer:"), Answer("Final Answer**:"), Answer("\nAnswer:"), Result("Observation:")],

    // Qwen3-Coder, Qwen 3.5, Nemotron 3, Step 3.5
    &[Elements { call: "<function={name}> {elements} </function>", argument: "<parameter={key}>{lines}</parameter>" }],
    // Seed-OSS
    &[Opens("<seed:tool_call>"), Closes("</seed:tool_call>"), Ends("<seed:eos>"),
      Elements { call: "<seed:tool_call> <function={name}> {elements} </function>", argument: "<parameter={key}>{text}</parameter>" }],
    // GLM 4.5 and later, Ling, Spark
    &[Ends("<|role_end|>"), Ends("<|observation|>"),
      Elements { call: "<tool_call> {name} {elements} </tool_call>", argument: "<arg_key>{key}</arg_key> <arg_value>{text}</arg_value>" }],
    // Hunyuan 3
    &[Opens("<tool_calls:opensource>"), Closes("</tool_calls:opensource>"), Ends("<｜hy_eos:opensource｜>"),
      Elements {
          call: "<tool_call:opensource>{name}<tool_sep:opensource> {elements} </tool_call:opensource>",
          argument: "<arg_key:opensource>{key}</arg_key:opensource> <arg_value:opensource>{text}</arg_value:opensource>" }],
    // Anthropic's style, MiniMax M2, Olmo 3
    &[Opens("<function_calls>"), Closes("</function_calls>"), Opens("<minimax:tool_call>"), Closes("</minimax:tool_call>"), Ends("[e~["),
      Elements { call: r#"<invoke name="{name}"> {elements} </invoke>"#, argument: r#"<parameter name="{key}">{text}</parameter>"# }],
    // Muse
    &[Opens("<atem:function_calls>"), Closes("</atem:function_calls>"),
      Divides("<|eom|>"), Divides("to=commentary<|message|>"), Divides("to=user<|message|>"),
      Elements {
          call: r#"to={recipient}<|message|> <atem:function_calls> <atem:invoke name="{name}"> {elements} </atem:invoke>"#,
          argument: MUSE_ARGUMENT },
      Elements { call: r#"<atem:invoke name="{name}"> {elements} </atem:invoke>"#, argument: MUSE_ARGUMENT }],
    // DeepSeek V3.2 and V4
    &[Opens("<｜DSML｜function_calls>"), Closes("</｜DSML｜function_calls>"), Opens("<｜DSML｜tool_calls>"), Closes("</｜DSML｜tool_calls>"),
      Elements {
          call: r#"<｜DSML｜invoke name="{name}"> {elements} </｜DSML｜invoke>"#,
          argument: r#"<｜DSML｜parameter name="{key}" (string="{is_string}")>{text}</｜DSML｜parameter>"# }],
    // Kimi K3
    &[Opens("<|open|>tools<|sep|>"), Closes("<|close|>tools<|sep|>"), Divides("<|open|>response<|sep|>"), Divides("<|close|>response<|sep|>"),
      Divides("<|close|>message<|sep|>"), Ends("<|close|>message"), Ends("<|end_of_msg|>"),
      Elements {
          call: r#"<|open|>call tool="{name}" (index="{ignored}")<|sep|> {elements} <|close|>call<|sep|>"#,
          argument: r#"<|open|>argument key="{key}" (type="{type}")<|sep|>{text}<|close|>argument<|sep|>"# }],

    // Gemma 4
    &[Call("<|tool_call> call:{name}{literal}"), Closes("<tool_call|>"), Ends("<|tool_response>"), Ends("<turn|>")],
    // FunctionGemma
    &[Call("<start_function_call> call:{name}{literal}"), Closes("<end_function_call>"), Ends("<start_function_response>")],
];

const MUSE_ARGUMENT: &str = r#"<atem:parameter name="{key}">{text}</atem:parameter>"#;

//! The one table of member names. Every lookup goes through it, so it also tells an archive which
//! members have a say in the replies.

/// What [`Reader`](crate::Reader) makes of a member, by its name.
///
/// This holds for replies that are strings in the record. A call's arguments, and an answer that is
/// already an object, are copied whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// Its value may change the replies.
    Read,
    /// If it is a string or a number, it is at most copied as the id or the model.
    Label,
    /// Nothing in it is looked at, though it may count that it is there.
    Ignored,
}

impl Use {
    /// The use of a member with this name, at any depth.
    pub fn of(name: &str) -> Self {
        Name::of(name).map_or(Self::Ignored, Name::usage)
    }

    /// The use of a member at the top of a record, or of a table's column. Names that count only
    /// inside a call or a chunk, such as `input` and `index`, are ignored there.
    pub fn at_top(name: &str) -> Self {
        Name::of(name).filter(|name| !name.is_inner()).map_or(Self::Ignored, Name::usage)
    }
}

macro_rules! spellings {
    ($(#[$doc:meta])* $kind:ident { $($name:ident = $key:pat,)* } $(else $other:ident)?) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(crate) enum $kind {
            $($name,)*
        }

        impl $kind {
            #[inline(never)]
            pub fn of(key: &str) -> Option<Self> {
                Self::of_inlined(key)
            }

            /// For the hottest loops only: each copy of the table of names is 13 KB of code.
            #[inline(always)]
            pub fn of_inlined(key: &str) -> Option<Self> {
                match key.as_bytes() {
                    $($key => Some(Self::$name),)*
                    _ => None$(.or_else(|| $other(key)))?,
                }
            }
        }
    };
}

spellings! {
    /// A member whose value is read.
    Name {
        Id = b"id" | b"responseId" | b"response_id",
        CustomId = b"custom_id" | b"recordId",
        RequestId = b"requestId",
        DocId = b"doc_id",
        Model = b"model" | b"modelVersion" | b"model_version",
        ModelId = b"modelId",

        Reply = b"reply",
        Response = b"response",
        Completion = b"completion",
        Output = b"output",
        GeneratedText = b"generated_text",
        Text = b"text",
        Content = b"content",
        OtherResponse = b"model_output" | b"model_response" | b"llm_response" | b"responses",
        Prediction = b"prediction",

        FinishReason = b"finish_reason" | b"finishReason",
        StopReason = b"stop_reason" | b"stopReason",
        OtherReason = b"native_finish_reason" | b"done_reason" | b"completionReason"
            | b"finish_details" | b"finish_reasons" | b"gen_ai.response.finish_reasons",
        StopType = b"stop_type",
        StoppedLimit = b"stopped_limit",
        Stop = b"stop",
        Done = b"done",
        Finished = b"finished" | b"is_finished",
        Truncated = b"truncated" | b"is_truncated",
        Status = b"status",
        StatusCode = b"status_code" | b"statusCode",
        IncompleteDetails = b"incomplete_details",
        Error = b"error",
        ErrorCode = b"errorCode" | b"error.type",
        Feedback = b"promptFeedback" | b"prompt_feedback",
        ResponseMetadata = b"response_metadata" | b"generation_info",
        AdditionalKwargs = b"additional_kwargs",
        MetaInfo = b"meta_info",
        Metadata = b"metadata",
        Notes = b"usage" | b"info" | b"extra",
        Details = b"details" | b"meta" | b"generation_details" | b"generation_metadata"
            | b"response_meta" | b"raw_response",

        Object = b"object",
        Type = b"type",
        Role = b"role" | b"from",
        Speaker = b"speaker" | b"sender" | b"author" | b"Role",
        Phase = b"phase" | b"channel",
        Thought = b"thought",
        Message = b"message",
        Turns = b"messages" | b"conversations",
        Refusal = b"refusal",
        Parts = b"parts",
        Value = b"value",
        Data = b"data",
        Kwargs = b"kwargs",
        ChunkPosition = b"chunk_position",
        ToolCalls = b"tool_calls",
        InvalidToolCalls = b"invalid_tool_calls",
        FunctionCall = b"function_call" | b"functionCall" | b"toolUse",

        Choices = b"choices",
        Candidates = b"candidates",
        Steps = b"steps",
        Generation = b"generation" | b"outputText",
        Generations = b"results" | b"outputs" | b"generations" | b"completions",
        Resps = b"resps",
        Attributes = b"attributes",
        OutputMessages = b"gen_ai.output.messages",
        OutputBody = b"outputBodyJson",
        Key = b"key",
        Request = b"request",
        Result = b"result",
        Body = b"body" | b"modelOutput",
        Delta = b"delta",

        Index = b"index" | b"contentBlockIndex",
        Tool = b"name",
        Arguments = b"arguments" | b"args" | b"input" | b"parameters",
        Function = b"function",
        Custom = b"custom",
        ParseError = b"parse_error",
        Reason = b"reason",
        BlockReason = b"blockReason" | b"block_reason",
        Cited = b"citationsContent",
        Reasoning = b"reasoningContent",
        ServerTool = b"executableCode" | b"executable_code" | b"codeExecutionResult"
            | b"code_execution_result" | b"toolResult" | b"tool_type",
        StringValue = b"stringValue",
        Item = b"item",
        Block = b"content_block" | b"start",
        BlockEvent = b"contentBlockStart" | b"contentBlockDelta" | b"messageStart" | b"messageStop",
        PartialJson = b"partial_json",
        Token = b"token",
        Special = b"special",
        Detail = b"detail",
    } else respelled
}

/// A stop reason as people respell it: in any case, or at the end of a flattened path such as
/// `choices.0.finish_reason`.
#[inline(always)]
fn respelled(key: &str) -> Option<Name> {
    #[cold]
    fn read(key: &str) -> Option<Name> {
        let last = key.rsplit('.').next()?;
        let letters = || last.bytes().filter(u8::is_ascii_alphanumeric);
        let is = |name: &str| letters().map(|byte| byte.to_ascii_lowercase()).eq(name.bytes());
        let names = [
            ("finishreason", Name::FinishReason),
            ("responsefinishreason", Name::FinishReason),
            ("stopreason", Name::StopReason),
            ("donereason", Name::OtherReason),
            ("completionreason", Name::OtherReason),
        ];
        names.into_iter().find_map(|(letters, name)| is(letters).then_some(name))
    }
    matches!(key.as_bytes(), [.., b's', b'o', b'n'] | [.., b'S', b'O', b'N']).then(|| read(key))?
}

spellings! {
    /// A member that counts only by being there.
    Mark {
        Accounting = b"usage" | b"usage_metadata" | b"usageMetadata" | b"tokens" | b"token_ids"
            | b"input_tokens" | b"output_tokens" | b"prompt_tokens" | b"completion_tokens"
            | b"total_tokens" | b"logprobs" | b"latency" | b"latency_ms" | b"cost"
            | b"token_usage" | b"tokenUsage" | b"cached" | b"elapsed" | b"elapsed_time"
            | b"reasoning_content",
        Fault = b"code" | b"error_code" | b"error_type",
        Trace = b"request_id" | b"user_id" | b"__type" | b"thoughtSignature" | b"thought_signature",
        Slot = b"id_slot" | b"slot_id" | b"tokens_predicted",
        Epoch = b"epoch",
        Ratings = b"safetyRatings" | b"safety_ratings",
    }
}

impl Name {
    #[inline]
    pub fn usage(self) -> Use {
        use Name::{CustomId, DocId, Id, Model, ModelId, RequestId};
        match self {
            Id | CustomId | RequestId | DocId | Model | ModelId => Use::Label,
            _ => Use::Read,
        }
    }

    /// True for the table's group of names that tell how a reply ended.
    #[inline]
    pub fn is_about_ending(self) -> bool {
        (Self::FinishReason as u8..=Self::Details as u8).contains(&(self as u8))
    }

    /// True for a name that answers use as readily as records do.
    pub fn is_everyday(self) -> bool {
        matches!(self, Self::Prediction | Self::Notes | Self::Speaker)
    }

    /// The table ends with the names that mean nothing at the top of a record.
    #[inline]
    pub fn is_inner(self) -> bool {
        self as u8 >= Self::Index as u8
    }
}

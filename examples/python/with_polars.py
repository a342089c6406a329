"""Adds verdicts to a Polars dataframe, and reads the answers out of them."""

from pathlib import Path

import jsift
import polars as pl

replies = pl.read_ndjson(Path(__file__).parents[1] / "replies.jsonl")
policy = jsift.Policy(keys=["answer"])

verdicts = replies.hstack(pl.DataFrame(policy.decide_many(replies["reply"])))
answer = pl.col("value").str.json_path_match("$.answer").alias("answer")
print(verdicts.select("id", "status", "reason", answer).write_csv(), end="")

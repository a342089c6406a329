"""Adds verdicts to a pandas dataframe, and finds each model's share of accepted replies."""

from pathlib import Path

import jsift
import pandas as pd
import pyarrow as pa

replies = pd.read_json(Path(__file__).parents[1] / "replies.jsonl", lines=True)
policy = jsift.Policy(keys=["answer"], repair=True)

verdicts = pa.table(policy.decide_many(replies["reply"])).to_pandas()
replies = replies.join(verdicts.set_axis(replies.index))
print(replies["status"].eq("accept").groupby(replies["model"]).mean().to_string())

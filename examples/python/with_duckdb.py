"""Makes a policy a DuckDB function, which is called with a column of replies at a time."""

from pathlib import Path

import duckdb
import jsift
import pyarrow as pa
from duckdb.func import ARROW, SPECIAL

policy = jsift.Policy(keys=["answer"])


def sift(replies: pa.ChunkedArray) -> pa.ChunkedArray:
    # DuckDB brings its own threads.
    return pa.table(policy.decide_many(replies, threads=1)).to_struct_array()


verdict = "STRUCT(status VARCHAR, reason VARCHAR, span BIGINT[], value VARCHAR)"
database = duckdb.connect()
database.create_function("sift", sift, ["VARCHAR"], verdict, type=ARROW, null_handling=SPECIAL)

query = """
    SELECT id, verdict.value ->> 'answer'
    FROM (SELECT id, sift(reply) AS verdict FROM read_json(?))
    WHERE verdict.status = 'accept'
    ORDER BY id
"""
path = Path(__file__).parents[1] / "replies.jsonl"
for name, answer in database.execute(query, [str(path)]).fetchall():
    print(name, answer)

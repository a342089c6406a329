import gzip
import json
import subprocess
import sys
from pathlib import Path

import jsift
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from jsift.spark import sift_archive
from pydantic import BaseModel, field_validator
from pyspark.errors import PythonException

ROOT = Path(__file__).parents[4]
POLICY = jsift.Policy(keys=["ideas:array"], repair=True)


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def of_batch(folder, output, *flags):
    command = [sys.executable, "-m", "jsift", "batch", folder, "-o", output, *flags]
    subprocess.run([*command, "--key", "ideas:array", "--repair", "--quiet"], check=True)
    return pq.read_table(output).to_pylist()


def rows(frame):
    return [row.asDict() for row in frame.collect()]


@pytest.fixture
def archive(tmp_path):
    cases = (ROOT / "snapshots/cases.jsonl").read_bytes().splitlines()
    replies = ['風 {"ideas": ["🪁"]}', None, *(json.loads(case)["reply"] for case in cases)]
    records = [{"id": at, "reply": reply, "a.b": at % 3} for at, reply in enumerate(replies)]
    table, folder = pa.Table.from_pylist(records), tmp_path / "replies"
    folder.mkdir()
    (folder / "a.jsonl").write_bytes(as_lines(records) + b'\n{"reply": "torn')
    pq.write_table(table, folder / "b.parquet", row_group_size=50)
    (folder / "c.jsonl.gz").write_bytes(gzip.compress(as_lines(records)))
    pyarrow.csv.write_csv(table[:9], folder / "d.csv")
    (folder / "e.json").write_text(json.dumps({"results": records[:9]}))
    (folder / "f.jsonl").write_bytes(as_lines([{"other": "x" * 50_000}]))
    (folder / "g.txt").write_text(replies[0], encoding="utf-8")
    (folder / "_SUCCESS").touch()
    return folder


@pytest.mark.filterwarnings("error:skipping")
def test_every_format_gives_the_verdicts_of_batch(spark, archive, tmp_path):
    verdicts = sift_archive(spark, archive, policy=POLICY, keep="a.b", task_bytes=20_000)
    assert rows(verdicts) == of_batch(archive, tmp_path / "out.parquet", "--keep", "a.b")
    tasks = verdicts.selectExpr("file", "spark_partition_id()").distinct().collect()
    files = [Path(file).name for file, _ in tasks]
    assert min(files.count("a.jsonl"), files.count("b.parquet")) > 1
    assert files.count("c.jsonl.gz") == 1


def test_flags_and_wide_offsets(spark, archive, tmp_path):
    flags = ["--all", "--only", "accepted", "--field", "reply", "--id", "a.b"]
    settings = {"all": True, "only": "accepted", "field": "reply", "id": "a.b"}
    (archive / "g.txt").unlink()
    spark.conf.set("spark.sql.execution.arrow.useLargeVarTypes", "true")
    try:
        verdicts = rows(sift_archive(spark, archive, policy=POLICY, **settings))
    finally:
        spark.conf.unset("spark.sql.execution.arrow.useLargeVarTypes")
    assert verdicts == of_batch(archive, tmp_path / "out.parquet", *flags)


def test_paths_may_be_relative_patterns_or_file_urls(spark, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = [tmp_path / name for name in ("a1.jsonl", "a2.jsonl", "b c[1].jsonl")]
    for file in files:
        file.write_bytes(as_lines([{"reply": "[1]"}]))
    verdicts = sift_archive(spark, "a*.jsonl", files[2].as_uri(), policy=POLICY)
    assert [(row.file, row.line) for row in verdicts.collect()] == [(str(it), 1) for it in files]


def even_model():
    """A local class travels whole, so the executors need not import this file."""

    class Even(BaseModel):
        n: int

        @field_validator("n")
        @classmethod
        def check(cls, n):
            if 8 // n and n % 2:
                raise ValueError("odd")
            return n

    return Even


def test_the_model_has_the_last_word(spark, tmp_path):
    def statuses(*numbers):
        path = tmp_path / "a.jsonl"
        path.write_bytes(as_lines({"reply": json.dumps({"n": n})} for n in numbers))
        verdicts = sift_archive(spark, path, policy=jsift.Policy(model=even_model()))
        return [(row.reason, row.path) for row in verdicts.collect()]

    assert statuses(2, 3) == [(None, None), ("invalid", "/n")]
    with pytest.raises(PythonException, match="ZeroDivisionError"):
        statuses(2, 0)


def test_a_damaged_or_changed_file_fails_the_job(spark, archive):
    packed = archive / "c.jsonl.gz"
    verdicts = sift_archive(spark, archive, policy=POLICY)
    packed.write_bytes(packed.read_bytes()[:-100])
    with pytest.raises(PythonException, match="c.jsonl.gz: it is not the file of"):
        verdicts.count()
    with pytest.raises(PythonException, match="c.jsonl.gz: the gzip data is corrupt"):
        sift_archive(spark, archive, policy=POLICY).count()


def test_mistakes_are_found_on_the_driver(spark, archive):
    for url in ("s3a://key:secret@bucket/a.jsonl", "hdfs:/a.jsonl", "file://other/a.jsonl"):
        with pytest.raises(ValueError, match="cannot read this .* every executor") as refusal:
            sift_archive(spark, url, policy=POLICY)
        assert "secret" not in str(refusal.value)
    with pytest.raises(FileNotFoundError, match="none"):
        sift_archive(spark, archive / "none*", policy=POLICY)
    with pytest.raises(ValueError, match="no record has a reply at /said"):
        sift_archive(spark, archive / "a.jsonl", policy=POLICY, field="said")
    with pytest.raises(ValueError, match="references gate"):
        sift_archive(spark, archive, policy=POLICY, references="sources")
    (archive / "notes.xlsx").touch()
    with pytest.warns(UserWarning, match="skipping 1 files .*notes.xlsx"):
        sift_archive(spark, archive, policy=POLICY)


def test_tasks_write_the_same_verdicts_to_a_new_folder(spark, tmp_path):
    path, output = tmp_path / "replies.jsonl", tmp_path / "verdicts"
    path.write_text("".join(json.dumps({"reply": reply}) + "\n" for reply in ["[1]", "No."] * 50))
    flags = {"policy": "unique", "columns": ["line", "value", "reason"], "task_bytes": 900}
    written = sift_archive(spark, path, output=output, **flags).collect()
    assert sorted(written) == sorted(sift_archive(spark, path, **flags).collect())
    assert sorted(written)[:2] == [(1, "[1]", None), (2, None, "no_json")]
    with pytest.raises(FileExistsError):
        sift_archive(spark, path, output=output, **flags)

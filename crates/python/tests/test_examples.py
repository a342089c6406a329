import doctest
import subprocess
import sys
from pathlib import Path

import jsift
import pytest

ROOT = Path(__file__).parents[3]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
OUTPUTS = {
    "with_duckdb": "bare 42\nfenced teal\nreasoned 17\n",
    "with_pandas": "model\nalpha    0.50\nbeta     0.75\n",
    "with_polars": """\
id,status,reason,answer
bare,accept,,42
fenced,accept,,teal
reasoned,accept,,17
corrected,reject,ambiguous,
cut-off,reject,truncated,
sloppy,reject,malformed,
latex,reject,latex_escape,
declined,reject,no_json,
""",
}


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/python/*.py")), ids=lambda p: p.stem)
def test_an_example_prints_its_output(path, tmp_path):
    output = subprocess.check_output([sys.executable, path], text=True, cwd=tmp_path)
    assert output == OUTPUTS[path.stem]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if b"```pycon" in page.read_bytes()], ids=lambda p: p.stem
)
def test_the_manual_prints_what_it_shows(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    # doctest would read a closing fence as expected output.
    text = page.read_text(encoding="utf-8").replace("\n```\n", "\n\n")
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, page.name, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted and not failed


def test_the_agent_loop_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    text = (ROOT / "docs" / "agents.md").read_text(encoding="utf-8")
    names = {}
    exec(text.split("```python\n")[1].split("```")[0], names)  # noqa: S102
    assert names["turn"].calls == []


def test_the_docstring_prints_what_it_shows():
    failed, attempted = doctest.testmod(jsift)
    assert attempted and not failed

import inspect

import pytest

MODULES = ["jsift", "jsift.langchain", "jsift.spark"]


def public_calls(module):
    for name in module.__all__:
        item = getattr(module, name)
        yield name, item
        if inspect.isclass(item):
            for member_name, member in vars(item).items():
                is_call = inspect.isroutine(member) or inspect.isdatadescriptor(member)
                if is_call and not member_name.startswith(("_", "model_")):
                    yield f"{name}.{member_name}", getattr(item, member_name)


@pytest.mark.parametrize("name", MODULES)
def test_help_describes_every_public_call(name):
    calls = dict(public_calls(pytest.importorskip(name, exc_type=ImportError)))
    undocumented = [name for name, call in calls.items() if not (call.__doc__ or "").strip()]
    assert calls
    assert undocumented == []

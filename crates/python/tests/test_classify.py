import jsift
import pytest


@pytest.mark.parametrize(
    ("status", "body", "code", "is_retryable"),
    [
        (200, b" \n", "empty_response", True),
        (200, '{"error": {"code": 502, "message": "MARKER"}}', "http_502", True),
        (429, b'{"error": {"code": "insufficient_quota"}}', "quota_spent", False),
        (401, "MARKER", "http_401", False),
    ],
)
def test_a_failure_says_whether_to_retry(status, body, code, is_retryable):
    failure = jsift.classify(status, body)
    assert (failure.code, failure.is_retryable) == (code, is_retryable)
    assert "MARKER" not in repr(failure)


def test_a_finished_reply_is_no_failure():
    assert jsift.classify(200, '{"choices": [{"message": {"content": "Hi"}}]}') is None

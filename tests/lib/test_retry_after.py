from studio.lib.http import retry_after


def test_a_date_beyond_the_calendar_is_no_wait_at_all():
    assert retry_after({"Retry-After": "Mon, 01 Jan 99999 00:00:00 GMT"}) is None

"""Keeping users' data out of the server's log."""

import logging
import traceback
from functools import cache
from typing import Any


def _where(error: BaseException | None) -> str:
    """The type and place of an error and of its causes, but no message: it may quote a cell."""
    if error is None:
        return ""
    own = "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__
    return f"{_where(error.__cause__)}\n{own}"


@cache
def keep_data_out_of_log() -> None:
    usual_record = logging.getLogRecordFactory()

    # For every logger, since Streamlit itself logs the faults of callbacks and downloads.
    def discreet_record(*parts: Any, **options: Any) -> logging.LogRecord:
        record = usual_record(*parts, **options)
        if record.exc_info:
            record.exc_text, record.exc_info = _where(record.exc_info[1]).strip(), None
        return record

    logging.setLogRecordFactory(discreet_record)

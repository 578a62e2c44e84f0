"""Keeping users' data off the server's disk and out of its log."""

import logging
import traceback
from functools import cache
from typing import Any

from starlette.formparsers import MultiPartParser


def _where(error: BaseException | None) -> str:
    """The type and place of an error and of its causes, but no message: it may quote a cell."""
    if error is None:
        return ""
    own = "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__
    return f"{_where(error.__cause__)}\n{own}"


@cache
def protect_user_data() -> None:
    MultiPartParser.spool_max_size = 0  # Otherwise an upload over 1 MB passes through a file.
    usual_record = logging.getLogRecordFactory()

    # For every logger, since Streamlit itself logs the faults of callbacks and downloads.
    def discreet_record(*parts: Any, **options: Any) -> logging.LogRecord:
        record = usual_record(*parts, **options)
        if record.exc_info:
            record.exc_text, record.exc_info = _where(record.exc_info[1]).strip(), None
        return record

    logging.setLogRecordFactory(discreet_record)

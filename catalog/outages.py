"""Failures of what the library stands on. They say nothing about the file at hand, and they pass."""

import errno
import sqlite3

from django.utils.translation import gettext as _

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Outage(Exception):
    """The message names the cause, and holds no path or address, so anyone may be shown it.

    `detail` is the first line of the error behind it, for the operator.
    """

    detail = ""


def outage_behind(error: BaseException | None) -> Outage | None:
    """The outage that led to an error, if one did. Readers wrap what they meet, so the whole chain counts."""
    while error is not None:
        if isinstance(error, Outage):
            return error
        if cause := _cause(error):
            outage = Outage(cause)
            outage.detail = str(error).partition("\n")[0]
            return outage
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return None


def _cause(error: BaseException) -> str | None:
    # By name, because the clients of the servers belong to an extra.
    kinds = {f"{kind.__module__}.{kind.__name__}" for kind in type(error).__mro__}
    sqlite_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if (isinstance(error, OSError) and error.errno in _NO_ROOM) or sqlite_code == sqlite3.SQLITE_FULL:
        return _("the disk is full")
    if sqlite_code == sqlite3.SQLITE_IOERR:
        return _("the database's disk is full or failing")
    if "psycopg.errors.DiskFull" in kinds:
        return _("the database's disk is full")
    if "psycopg.OperationalError" in kinds:
        return _("the database server is not available")
    if kinds & {"botocore.exceptions.BotoCoreError", "botocore.exceptions.ClientError"}:
        return _("the storage bucket is not available")
    return None

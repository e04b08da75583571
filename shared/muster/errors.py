"""The failures of the contract. A code crosses NATS, and the client raises the class that the service raised."""

from collections.abc import Iterable
from typing import ClassVar


class MusterError(Exception):
    """A failure with its cause (`message`), its remedy (`fix`) and the faulty `fields`, if any."""

    code: ClassVar[str] = "internal"
    status: ClassVar[int] = 500

    def __init__(self, message: str, *, fix: str = "", fields: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.fix = fix
        self.fields = list(fields)

    def __str__(self) -> str:
        return f"{self.message}. {self.fix}" if self.fix else self.message


class Invalid(MusterError):
    code, status = "invalid", 400


class Forbidden(MusterError):
    code, status = "forbidden", 403


class NotFound(MusterError):
    code, status = "not_found", 404


class AlreadyExists(MusterError):
    code, status = "already_exists", 409


class Conflict(MusterError):
    code, status = "conflict", 409


class Fenced(MusterError):
    code, status = "fenced", 409


class NoCapacity(MusterError):
    code, status = "no_capacity", 409


class OverQuota(MusterError):
    code, status = "over_quota", 409


class TooOld(MusterError):
    code, status = "too_old", 410


class TooLarge(MusterError):
    code, status = "too_large", 413


class Busy(MusterError):
    code, status = "busy", 429


class Internal(MusterError):
    code, status = "internal", 500


class Unavailable(MusterError):
    code, status = "unavailable", 503


_BY_CODE = {error.code: error for error in MusterError.__subclasses__()}


def from_code(code: str, message: str, fix: str = "", fields: Iterable[str] = ()) -> MusterError:
    """Return the error that a reply, or a batch item's `error`, describes."""
    return _BY_CODE.get(code, Internal)(message, fix=fix, fields=fields)

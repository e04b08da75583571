"""One request, from its headers to the bytes of its answer."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import orjson
from google.protobuf.message import DecodeError

from muster.errors import Invalid, MusterError, TooLarge
from muster.kit import json_in, json_out, limits
from muster.kit.bus import header_block
from muster.kit.callers import Caller
from muster.kit.faults import Fault, refusal, shorten
from muster.kit.pacing import Pace
from muster.kit.receipts import digest
from muster.kit.redaction import redact
from muster.kit.schema import Endpoint

_HEADERS = re.compile(rb"\n(content-type|muster-request-id):[ \t]*([^\r\n]*)", re.IGNORECASE)
_IS_BINARY = {b"application/protobuf": True, b"application/json": False}


class Call:
    __slots__ = "_id", "binary", "caller", "endpoint", "key", "pace", "reply_to", "request", "shrink", "size", "unread"
    # Its caller's. The dispatcher sets it.
    pace: Pace

    def __init__(self, endpoint: Endpoint, caller: Caller, reply_to: bytes, size: int) -> None:
        self.endpoint = endpoint
        self.caller = caller
        self.reply_to = reply_to
        self.size = size
        self.binary = False
        # Identifies a write that has a request id.
        self.key = b""
        self._id = b""
        self.request: Any = None
        # The faults of a batch's items that could not be decoded, and so fail alone.
        self.unread: dict[int, list[Fault]] = {}
        # Makes a reply that does not fit a message smaller, in place, and says whether it could.
        self.shrink: Callable[[Any], bool] | None = None

    def read(self, subject: bytes, headers: bytes | None, body: bytes) -> Sequence[Fault]:
        """Decode the request, and return the faults of what could not be."""
        for name, value in _HEADERS.findall(headers or b""):
            if name.lower() == b"content-type":
                self.binary = _is_binary(value)
            elif len(value) > limits.ID_BYTES:
                raise TooLarge(f"the request id is over the limit of {limits.ID_BYTES} bytes", fix="Use a UUID.")
            elif value:
                self._id = value.rstrip()
                if self.endpoint.writes:
                    # The subject holds the caller's account.
                    self.key = digest(b"%b %b" % (subject, self._id))
        if not self.binary:
            self.request, faults = json_in.decode(self.endpoint.request, body)
            return faults
        try:
            self.request = request = self.endpoint.request.FromString(body)
        except DecodeError:
            raise refusal([Fault("", f"is not a protobuf {self.endpoint.request.DESCRIPTOR.full_name}")]) from None
        size = request.ByteSize()
        request.DiscardUnknownFields()
        return () if request.ByteSize() == size else [Fault("", "has fields that this Muster does not know")]

    @property
    def request_id(self) -> str:
        return self._id.decode(errors="replace")

    def fingerprint(self) -> bytes:
        """Return what tells a repeat from another request, however each was spelled."""
        return digest(self.request.SerializeToString(deterministic=True))

    def encode(self, reply: Any) -> bytes:
        """Return the reply as this caller may see it, in the encoding that it used."""
        redact(reply, self.caller)
        while True:
            body: bytes = reply.SerializeToString() if self.binary else json_out.encode(reply)
            if len(body) <= limits.BODY_BYTES:
                return body
            if not (self.shrink and self.shrink(reply)):
                raise TooLarge(
                    f"the reply would take {len(body):,} bytes, over the limit of 1 MiB", fix="Ask for less at a time."
                )


def _is_binary(content_type: bytes) -> bool:
    if content_type in _IS_BINARY:
        return _IS_BINARY[content_type]
    bare = content_type.partition(b";")[0].strip().lower()
    if bare not in _IS_BINARY:
        raise Invalid(
            f"Content-Type {shorten(content_type.decode(errors='replace'))!r} is not understood",
            fix="Send application/protobuf, or leave the header out for JSON.",
        )
    return _IS_BINARY[bare]


def encode_failure(error: MusterError) -> tuple[bytes, bytes]:
    """Return a failure's body and headers. It is JSON in both encodings, so any client can read it."""
    message = shorten(error.message, 32 * limits.KIB)
    body = {"code": error.code, "message": message, "fix": error.fix, "fields": error.fields}
    headers = {
        "Nats-Service-Error": shorten(message, 200).encode("ascii", "backslashreplace").decode(),
        "Nats-Service-Error-Code": str(error.status),
        "Content-Type": "application/json",
    }
    return orjson.dumps({"error": body}), header_block(headers)

"""An invite as one word to paste: where the cluster is, its authority, and the invite's password."""

import base64
import json
import zlib
from dataclasses import asdict, dataclass

from muster.errors import Invalid

_MOST_BYTES = 64 * 1024


@dataclass(frozen=True, repr=False)
class InviteCode:
    url: str
    user: str
    password: str
    # PEM, or empty without TLS.
    authority: str

    def encode(self) -> str:
        # zlib's checksum also tells a code that was cut short in copying.
        return base64.urlsafe_b64encode(zlib.compress(json.dumps(asdict(self)).encode())).decode().rstrip("=")

    @classmethod
    def decode(cls, code: str) -> "InviteCode":
        try:
            packed = base64.urlsafe_b64decode("".join(code.split()) + "==")
            fields = json.loads(zlib.decompressobj().decompress(packed, _MOST_BYTES))
            return cls(**{name: str(value) for name, value in dict(fields).items()})
        except (ValueError, TypeError, zlib.error):
            raise Invalid("this is not a whole invite", fix="Copy all that `muster node invite` printed.") from None

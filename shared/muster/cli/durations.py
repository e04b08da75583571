"""Durations as people type them."""

import re

from muster.errors import Invalid

DAY_MS = 86_400_000

_SIZES_MS = {"w": 7 * DAY_MS, "d": DAY_MS, "h": 3_600_000, "m": 60_000, "s": 1000, "ms": 1}
_SPELLINGS = {
    "w": "w wk wks week weeks",
    "d": "d day days",
    "h": "h hr hrs hour hours",
    "m": "m min mins minute minutes",
    "s": "s sec secs second seconds",
    "ms": "ms",
}
_UNIT_MS = {word: _SIZES_MS[unit] for unit, words in _SPELLINGS.items() for word in words.split()}
_TERM = re.compile(r"([0-9]{1,15}(?:\.[0-9]{1,9})?|\.[0-9]{1,9}) ?([a-z]+)(?:,? and |,? )?")
# ISO 8601, without years and months: they have no fixed length.
_ISO = re.compile(r"p((?:[0-9.]+[wd])*)(?:t((?:[0-9.]+[hms])+))?")
_LONGEST_MS = 36_525 * DAY_MS


def parse_duration_ms(text: str) -> int:
    """Read `2h30m`, `90 min`, `1.5 days` or `PT2H30M`. The result is at least 1."""
    words = " ".join(text.lower().split()).removeprefix("+")
    if iso := _ISO.fullmatch(words):
        words = "".join(iso.groups(""))
    terms = _TERM.findall(words)
    if not terms or _TERM.sub("", words) or any(unit not in _UNIT_MS for _, unit in terms):
        raise Invalid(f"{text!r} is not a duration", fix=_advice(words))
    total_ms = round(sum(float(number) * _UNIT_MS[unit] for number, unit in terms))
    if not 0 < total_ms <= _LONGEST_MS:
        raise Invalid(f"{text!r} is too {'long' if total_ms else 'short'}", fix="Give between 1ms and 100 years.")
    return total_ms


def show_duration(duration_ms: int) -> str:
    """Return a duration as it could be typed, such as `2h30m`."""
    text = ""
    for unit in ("d", "h", "m", "s", "ms"):
        count, duration_ms = divmod(duration_ms, _SIZES_MS[unit])
        text += f"{count}{unit}" if count else ""
    return text or "0s"


def _advice(words: str) -> str:
    if re.fullmatch(r"[0-9.]+", words):
        return f"Give its unit: {words}m, {words}h or {words}d."
    if clock := re.fullmatch(r"([0-9]+):([0-9]{2})", words):
        return "Give its units: {0}h{1}m or {0}m{1}s.".format(*clock.groups())
    return "Write it as 90s, 10m, 2h30m, '90 min' or 2d."

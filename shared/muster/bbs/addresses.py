"""URLs and IP addresses, accepted exactly where Go's parsers accept them. Python's own URL parser takes anything."""

import re
import string
from ipaddress import IPv4Address, IPv6Address, ip_address

_BAD_ESCAPE = re.compile(r"%(?![0-9A-Fa-f]{2})")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_USER = re.compile(r"[A-Za-z0-9\-._:~!$&'()*+,;=%@]*")
_PORT = re.compile(r"(:[0-9]*)?")

_HOST_ASCII = string.ascii_letters + string.digits + "-_.~!$&'()*+,;=:[]<>\""
_HOST_CHARACTER = rf"[{re.escape(_HOST_ASCII)}]|[^\x00-\x7f]"
_HOST = re.compile(rf"(?:{_HOST_CHARACTER}|%25|%[89A-Fa-f][0-9A-Fa-f])*+")
_ZONE_ESCAPES = "|".join(f"%{ord(character):02x}" for character in f"{_HOST_ASCII}% ")
_ZONE = re.compile(rf"(?:{_HOST_CHARACTER}|(?i:{_ZONE_ESCAPES}))*+")

_SEPARATOR = re.compile(r"([-/])")
_PREFIX_LENGTH = re.compile(r"0*([0-9]{1,3})")
_INVALID_IP = "Invalid IP"
_IPV4_IN_IPV6 = 0xFFFF << 32


def is_url_with_scheme(text: str) -> bool:
    url, _, fragment = text.partition("#")
    if _BAD_ESCAPE.search(fragment) or _CONTROL.search(url) or not (scheme := _SCHEME.match(url)):
        return False
    rest = url[scheme.end() :].partition("?")[0]
    if not rest.startswith("/"):
        return True
    if _BAD_ESCAPE.search(rest):
        return False
    if not rest.startswith("//"):
        return True
    user, _, host = rest[2:].partition("/")[0].rpartition("@")
    return bool(_USER.fullmatch(user)) and _is_host(host)


def _is_host(host: str) -> bool:
    if not host.startswith("["):
        return bool(_HOST.fullmatch(host) and (":" not in host or _PORT.fullmatch(host, host.rindex(":"))))
    inner, bracket, port = host.rpartition("]")
    address, _, zone = inner.partition("%25")
    return bool(bracket and _PORT.fullmatch(port) and _HOST.fullmatch(address) and _ZONE.fullmatch(zone))


def destination_problem(entry: str) -> str | None:
    """Return BBS's reason why this is no address, CIDR block or range of addresses."""
    match _SEPARATOR.split(entry, maxsplit=1):
        case [address, "/", length]:
            return None if _is_block(address, length) else f"invalid CIDR address: {entry}"
        case [first, "-", last]:
            return None if _is_range(first, last) else _INVALID_IP
    return None if _ip(entry) else _INVALID_IP


def _ip(text: str) -> IPv4Address | IPv6Address | None:
    try:
        # Python takes a zone, and Go does not.
        return None if "%" in text else ip_address(text)
    except ValueError:
        return None


def _is_block(address: str, length: str) -> bool:
    ip, digits = _ip(address), _PREFIX_LENGTH.fullmatch(length)
    return bool(ip and digits and int(digits[1]) <= ip.max_prefixlen)


def _is_range(first: str, last: str) -> bool:
    start, end = _ip(first), _ip(last)
    if not (start and end):
        return False
    low, high = (int(ip) | _IPV4_IN_IPV6 if ip.version == 4 else int(ip) for ip in (start, end))
    # ::ffff:192.0.2.1 is another spelling of an IPv4 address. No other mixture makes a range.
    return low <= high and (start.version == end.version or low >> 32 == high >> 32)

"""What a `rootfs` names: the host, or a container image."""

from urllib.parse import unquote


def is_host(rootfs: str) -> bool:
    return rootfs.lower().startswith("preloaded:")


def image_of(rootfs: str) -> str | None:
    """Return `registry/name:tag` for `docker://registry/name#tag`, and None for any other kind of root."""
    scheme, _, rest = rootfs.partition(":")
    if scheme.lower() != "docker":
        return None
    name, _, tag = unquote(rest).lstrip("/").partition("#")
    return f"{name}{'@' if ':' in tag else ':'}{tag}" if tag else name

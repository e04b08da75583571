"""Rewrites a DesiredLRP for readers of an older version of BBS's API."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from muster.errors import TooLarge
from muster.kit import limits
from muster.proto.bbs_pb2 import Action, CachedDependency, DesiredLRP, DownloadAction, ImageLayer

LATEST = 3

_INT64_MAX = 2**63 - 1
_UINT32_MAX = 2**32 - 1


def downgraded(lrp: DesiredLRP, version: int) -> DesiredLRP:
    """Return a document of the latest version as one of an older. As in BBS, the result may no longer be valid."""
    older = deepcopy(lrp)
    if version <= 2:
        _replace_image_layers(older)
    # Versions 2 and 1 have the same document.
    if version == 0:
        _add_old_timeouts(older)
        _replace_cached_dependencies(older)
    return older


def first_downloads(lrp: DesiredLRP) -> list[DownloadAction]:
    """Return what is fetched before the setup: the layers in their order, and then the cached dependencies."""
    fields = "from", "to", "cache_key", "checksum_algorithm", "checksum_value"
    cached = ({name: getattr(dependency, name) for name in fields} for dependency in lrp.cached_dependencies)
    return [DownloadAction(**download) for download in (*map(_fetch, lrp.image_layers), *cached)]


def _replace_image_layers(lrp: DesiredLRP) -> None:
    layers = lrp.image_layers[:]
    shared = [CachedDependency(name=it.name, **_fetch(it)) for it in layers if it.layer_type == ImageLayer.SHARED]
    exclusive = [
        DownloadAction(artifact=it.name, **_fetch(it)) for it in layers if it.layer_type == ImageLayer.EXCLUSIVE
    ]
    existing = deepcopy(lrp.cached_dependencies[:])
    lrp.ClearField("cached_dependencies")
    lrp.cached_dependencies.extend(shared + existing)
    _download_first(lrp, exclusive, always_serial=False)
    lrp.ClearField("image_layers")


def _fetch(layer: ImageLayer) -> dict[str, Any]:
    """Return the fields that a cached dependency and a download have in common."""
    number = layer.digest_algorithm
    named = ImageLayer.DigestAlgorithm.DESCRIPTOR.values_by_number.get(number)
    algorithm = "" if not number else named.name.lower() if named else str(number)
    return {
        "from": layer.url,
        "to": layer.destination_path,
        "cache_key": f"{algorithm}:{layer.digest_value}" if layer.digest_value else layer.url,
        "checksum_algorithm": algorithm,
        "checksum_value": layer.digest_value,
    }


def _add_old_timeouts(lrp: DesiredLRP) -> None:
    lrp.deprecated_start_timeout_s = min(max(lrp.start_timeout_ms // 1000, 0), _UINT32_MAX)
    waiting = [lrp.setup, lrp.action, lrp.monitor]
    while waiting:
        for field, body in waiting.pop().ListFields():
            if field.name == "timeout_action":
                body.deprecated_timeout_ns = min(max(body.timeout_ms * 1_000_000, -_INT64_MAX - 1), _INT64_MAX)
            waiting += [body.action] if hasattr(body, "action") else getattr(body, "actions", ())


def _replace_cached_dependencies(lrp: DesiredLRP) -> None:
    # Version 0 knew no checksums.
    copied = "from", "to", "cache_key", "log_source"
    downloads = [
        DownloadAction(artifact=dependency.name, **{name: getattr(dependency, name) for name in copied})
        for dependency in lrp.cached_dependencies
    ]
    _download_first(lrp, downloads, always_serial=True)
    lrp.ClearField("cached_dependencies")


def _download_first(lrp: DesiredLRP, downloads: Sequence[DownloadAction], *, always_serial: bool) -> None:
    """Make the downloads, side by side, the first step of the setup."""
    if not downloads:
        return
    user = lrp.legacy_download_user
    # Each download repeats the name, so a small document could otherwise ask for gigabytes.
    if len(user) * len(downloads) > limits.MESSAGE_BYTES:
        raise TooLarge("the older document would be over the limit of 1 MiB", fix="Shorten legacy_download_user.")
    together = Action()
    for download in downloads:
        together.parallel_action.actions.add(download_action=download).download_action.user = user
    steps = [together, lrp.setup] if lrp.HasField("setup") else [together]
    lrp.setup.CopyFrom(Action(serial_action={"actions": steps}) if always_serial or len(steps) > 1 else together)

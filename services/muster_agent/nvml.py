"""The GPUs, as NVIDIA's management library shows them. Each one's id is its index in PCI order, which is NVML's."""

import logging

from muster.proto.nodes_pb2 import Device

log = logging.getLogger(__name__)

_MIB = 1024 * 1024


def devices() -> list[Device]:
    """Return the GPUs that answer."""
    import pynvml

    try:
        pynvml.nvmlInit()
    except pynvml.NVMLError as error:
        if error.value != pynvml.NVML_ERROR_LIBRARY_NOT_FOUND:
            log.warning("offering no GPUs, since NVML says: %s", error)
        return []
    gpus = []
    try:
        for index in range(pynvml.nvmlDeviceGetCount()):
            try:
                handle = pynvml.nvmlDeviceGetHandleByIndex(index)
                gpus.append(Device(id=str(index), kind="gpu", model=pynvml.nvmlDeviceGetName(handle)))
                gpus[-1].memory_mb = pynvml.nvmlDeviceGetMemoryInfo(handle).total // _MIB
            except pynvml.NVMLError as error:
                # A GPU that shares the host's memory has none of its own to report.
                if error.value != pynvml.NVML_ERROR_NOT_SUPPORTED:
                    log.warning("not offering GPU %d, since NVML says: %s", index, error)
                    gpus = [gpu for gpu in gpus if gpu.id != str(index)]
    finally:
        pynvml.nvmlShutdown()
    return gpus

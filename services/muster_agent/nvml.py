"""The GPUs, as NVIDIA's management library shows them. Each one's id is its index in PCI order, which is NVML's."""

import logging
from contextlib import suppress

from muster.proto.nodes_pb2 import Device
from muster.proto.uses_pb2 import GpuUse

log = logging.getLogger(__name__)

_MIB = 1024 * 1024
_MOST_PROCESSES = 64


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


class Meter:
    """Reads what GPUs are doing. It keeps NVML open, which on a machine without persistence mode saves seconds."""

    def __init__(self, ids: list[str]) -> None:
        self._ids = ids
        self._is_open = False

    def read(self) -> list[GpuUse]:
        return [self._read(id) for id in self._ids]

    def _read(self, id: str) -> GpuUse:
        import pynvml

        use = GpuUse(id=id)
        try:
            if not self._is_open:
                pynvml.nvmlInit()
                self._is_open = True
            handle = pynvml.nvmlDeviceGetHandleByIndex(int(id))
            # Graphics processes are left out: a desktop's are on every GPU, for ever.
            for process in pynvml.nvmlDeviceGetComputeRunningProcesses(handle)[:_MOST_PROCESSES]:
                use.processes.add(pid=process.pid, memory_mb=(process.usedGpuMemory or 0) // _MIB)
        except pynvml.NVMLError as error:
            use.fault = str(error)
            return use
        # Not every GPU has these, and none in MIG mode has the second.
        with suppress(pynvml.NVMLError):
            use.memory_used_mb = pynvml.nvmlDeviceGetMemoryInfo(handle).used // _MIB
        with suppress(pynvml.NVMLError):
            use.utilization = pynvml.nvmlDeviceGetUtilizationRates(handle).gpu
        return use

"""The rules of the `muster` block, which says what BBS's document cannot."""

from muster.bbs.faults import Fault
from muster.kit import rules
from muster.proto.lrps_pb2 import ProcessOptions


def faults(options: ProcessOptions) -> list[Fault]:
    """Return all that the service would refuse."""
    of_fields = rules.checker(ProcessOptions.DESCRIPTOR)(options)
    return [Fault(("muster", *it.path.split(".", 1)), it.problem) for it in of_fields] or contradictions(options)


def contradictions(options: ProcessOptions) -> list[Fault]:
    table = [
        (
            "resources",
            "must leave cpu, gpu and memory_mb to muster.cpus, muster.gpus and memory_mb",
            {"cpu", "gpu", "memory_mb"}.intersection(options.resources),
        ),
        ("cpus", "must be a multiple of 0.001", round(options.cpus, 3) != options.cpus),
        (
            "gpus",
            "is required with gpu_models and gpu_memory_mb",
            (options.gpu_models or options.gpu_memory_mb) and not options.gpus,
        ),
        ("booking", "cannot go with protected or plan", options.booking and (options.protected or options.plan)),
    ]
    return [Fault(("muster", key), advice) for key, advice, applies in table if applies]

from muster.kit.retention import Retention
from muster.kit.service import Mirror, Service
from muster_objects import decisions
from muster_objects.decisions import Directory


def build(_retention: Retention) -> Service[Directory]:
    state = Directory()
    return Service(
        name="objects",
        state=state,
        decisions={"objects.add": decisions.add, "objects.remove": decisions.remove, "objects.get": decisions.get},
        views={"objects": decisions.DirectoryView()},
        mirrors=[Mirror("nodes", state.nodes.table)],
        chores=[decisions.sweep_ended],
    )

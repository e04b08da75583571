from muster.kit.retention import Retention
from muster.kit.service import Service
from muster_lrp import decisions
from muster_lrp.decisions import LrpView, Processes


def build(_retention: Retention) -> Service[Processes]:
    return Service(
        name="lrp",
        state=Processes(),
        decisions={
            "lrps.validate": decisions.validate,
            "lrps.convert": decisions.convert,
            "lrps.desire": decisions.desire,
            "lrps.update": decisions.update,
            "lrps.remove": decisions.remove,
            "lrps.get": decisions.get,
            "lrps.scheduling_info": decisions.scheduling_info,
            "lrps.run_info": decisions.run_info,
        },
        views={"lrps": LrpView()},
    )

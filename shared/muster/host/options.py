"""The groups of options that `muster up`, `init` and `serve` share."""

from typing import Annotated

from cyclopts import Parameter

from muster.host.network import Network
from muster.kit.retention import Retention

NetworkOptions = Annotated[Network | None, Parameter(name="*", group="Network", negative="")]
Keep = Annotated[Retention, Parameter(group="Retention")]

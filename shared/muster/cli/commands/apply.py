from contextlib import suppress
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from muster.bbs import changes, json_form
from muster.cli import differences, process_files, rollout
from muster.cli.output import cluster_session, printable
from muster.errors import NotFound
from muster.proto.bbs_pb2 import DesiredLRP
from muster.proto.lrps_pb2 import ApplyLrpReply, LrpReply


async def command(
    file: Path, /, *, dry_run: Annotated[bool, Parameter(negative="")] = False, wait: rollout.Wait = None
) -> None:
    """Keep a long-running process alive, or roll a change to one out. Shows what differs, and the progress.

    ```
    muster apply web.yaml --dry-run
    muster apply web.yaml --wait
    ```

    Args:
        file: A DesiredLRP in BBS's form or the short one, as JSON or YAML.
        dry_run: Only show what would change.
    """
    found = process_files.read(file)
    lrp = changes.with_metrics_guid(json_form.to_message(DesiredLRP, found.document))
    async with cluster_session() as cluster:
        before = LrpReply()
        with suppress(NotFound):
            before = await cluster.lrps.get(process_guid=lrp.process_guid)
        # So that what is shown is what was replaced.
        tag = before.desired_lrp.modification_tag if before.user else None
        reply = await cluster.lrps.apply(desired_lrp=lrp, muster=found.muster, modification_tag=tag, dry_run=dry_run)
        for line in differences.lines((before.desired_lrp, before.muster), (lrp, found.muster)):
            print(line)
        print(f"{lrp.process_guid}: {_verdict(reply, dry_run)}", flush=True)
        if not dry_run:
            await rollout.follow(cluster, lrp.process_guid, wait)
        elif reply.placement_error:
            print(f"{lrp.process_guid}: no node could run it: {printable(reply.placement_error)}")


def _verdict(reply: ApplyLrpReply, dry_run: bool) -> str:
    if not reply.changed:
        return "unchanged"
    verb = ("would be " if dry_run else "") + ("created" if reply.created else "updated")
    return verb if reply.created else f"{verb}, {'replacing its instances' if reply.rolls else 'with no restart'}"

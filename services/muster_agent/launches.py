"""Turns a run into what its keeper executes, on this machine's accounts."""

import os
import pwd
from pathlib import Path

from muster.errors import Forbidden, NotFound
from muster.proto.runs_pb2 import Run
from muster_agent.decisions import Policy
from muster_agent.kept import RUN_VARIABLE
from muster_agent.spawn import Account, Launch

_SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"


def prepare(run: Run, policy: Policy, key: str, output_folder: Path, output_allowance: int) -> Launch:
    """This can block, since accounts may come from a directory server."""
    if policy.runs_as_agent(run):
        # In a container, the agent's uid may have no entry of its own.
        account = Account(name=os.environ.get("USER", run.user), uid=policy.own_uid, gid=os.getegid(), groups=[])
        home, path = os.environ.get("HOME", "/"), os.environ.get("PATH", _SYSTEM_PATH)
    else:
        entry = _mapped_account(run)
        policy.check(run, entry.pw_uid)
        groups = os.getgrouplist(entry.pw_name, entry.pw_gid)
        account = Account(name=entry.pw_name, uid=entry.pw_uid, gid=entry.pw_gid, groups=groups)
        home, path = entry.pw_dir, _SYSTEM_PATH
    directory = run.process.directory or home
    # Nothing else of the agent's environment is passed on, since it may hold credentials.
    defaults = {"HOME": home, "USER": account["name"], "LOGNAME": account["name"], "PATH": path}
    ours = {
        "PWD": directory,
        "CUDA_DEVICE_ORDER": "PCI_BUS_ID",
        "CUDA_VISIBLE_DEVICES": ",".join(run.devices),
        "MUSTER_NODE_ID": run.node_id.replace("\0", ""),
        RUN_VARIABLE: key,
    }
    return Launch(
        argv=list(run.process.argv),
        directory=directory,
        environment={**defaults, **run.process.environment, **ours},
        account=account,
        node_id=run.node_id,
        devices=list(run.devices),
        output_folder=str(output_folder),
        output_allowance=output_allowance,
    )


def _mapped_account(run: Run) -> pwd.struct_passwd:
    fix = f"An admin maps one that is there, with `muster user map {run.user} ACCOUNT`."
    if not run.unix_account:
        raise Forbidden(f"{run.user} has no Unix account to run work as on node {run.node_id!r}", fix=fix)
    try:
        return pwd.getpwnam(run.unix_account)
    except KeyError:
        raise NotFound(f"node {run.node_id!r} has no Unix account {run.unix_account}", fix=fix) from None

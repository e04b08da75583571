import sys
from collections.abc import AsyncIterator

from muster.cli.diagnosis import PROBLEM, WARNING, Finding, diagnose
from muster.cli.output import Json, cluster_session, print_json, printable
from muster.cli.survey import take_survey
from muster.context import Context
from muster.errors import MusterError


async def command(*, json: Json = False) -> None:
    """Say what is wrong with the cluster or with your way to it, and what to do. Exits with 1 if there is a problem.

    ```
    muster doctor
    ```
    """
    findings = [finding async for finding in _examine()]
    if json:
        print_json([finding._asdict() for finding in findings])
    elif not findings:
        print("Nothing is wrong: every service answers, and no node, job or booking needs attention.")
    else:
        for level, what, fix in findings:
            print(f"{level}: {printable(what)}\n         {printable(fix)}")
    sys.exit(int(any(finding.level == PROBLEM for finding in findings)))


async def _examine() -> AsyncIterator[Finding]:
    try:
        async with cluster_session() as cluster:
            survey = await take_survey(cluster)
    except MusterError as error:
        yield Finding(PROBLEM, error.message, error.fix)
        return
    for finding in diagnose(survey):
        yield finding
    if (path := Context.path().expanduser()).stat().st_mode & 0o077:
        yield Finding(WARNING, f"others can read your password in {path}", "Make that file's mode 600.")

"""A job's profiles as a Chrome trace."""

from typing import Any

from muster.client.calls.profiles import ProfilesCalls
from muster.errors import Forbidden


class Profiles(ProfilesCalls):
    async def chrome_trace(self, job_id: str) -> dict[str, Any]:
        """Return what Perfetto and chrome://tracing open as JSON: a group per node, and a row per component."""
        events: list[dict[str, Any]] = []
        # The format wants numbers for processes and threads, and takes their names from events of their own.
        pids: dict[str, int] = {}
        tids: dict[tuple[int, str], int] = {}
        async for profile in self.all(job_id=job_id):
            if profile.redacted:
                raise Forbidden(f"job {job_id!r} belongs to {profile.user}", fix="Ask its owner or an admin.")
            pid = pids.setdefault(profile.node_id or job_id, len(pids) + 1)
            tid = tids.setdefault((pid, profile.component), len(tids) + 1)
            for event in profile.events:
                start_us, end_us = round(event.start_ms * 1000), round(event.end_ms * 1000)
                span = {"ph": "X", "name": event.name, "ts": start_us, "dur": end_us - start_us}
                events.append(span | {"pid": pid, "tid": tid, "args": dict(event.details)})
        events += (_naming("process_name", name, pid, 0) for name, pid in pids.items())
        events += (_naming("thread_name", name, pid, tid) for (pid, name), tid in tids.items())
        return {"traceEvents": events, "displayTimeUnit": "ms"}


def _naming(what: str, name: str, pid: int, tid: int) -> dict[str, Any]:
    return {"ph": "M", "name": what, "pid": pid, "tid": tid, "args": {"name": name}}

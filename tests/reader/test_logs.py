"""A job's output, through a real cluster."""

import asyncio
import sys

import pytest

from muster.errors import NotFound
from muster.reader import Dropped, FileReader
from muster.reader.bus import job_log
from tests.commands.workshop import Workshop, finished, started, submit
from tests.reader.model import MIB, agree, content


@pytest.fixture(scope="module")
def shared_lab(tmp_path_factory):
    with Workshop.open(tmp_path_factory.mktemp("cluster"), "--keep-output-mb", "64") as shop:
        yield shop


async def test_random_operations(cluster, tmp_path):
    (path := tmp_path / "data").write_bytes(data := content(2 * MIB + 5))
    job = await finished(cluster, await submit(cluster, "cat", path))
    with FileReader(job_log(cluster, job.id)) as reader:
        await asyncio.gather(*(asyncio.to_thread(agree, reader.new_reader(n), data, seed=n) for n in range(3)))


async def test_following_a_job_to_its_end(cluster, tmp_path):
    script = 'echo one >&2; until [ -e "$0" ]; do sleep 0.01; done; echo two >&2'
    job = await started(cluster, await submit(cluster, "sh", "-c", script, tmp_path / "go"))
    log = job_log(cluster, job.id, "STDERR", wait_ms=30_000)
    with FileReader(log, growing=True) as reader:
        assert (await asyncio.to_thread(reader.readline), log.complete) == (b"one\n", False)
        (tmp_path / "go").touch()
        assert (await asyncio.to_thread(reader.read), log.complete) == (b"two\n", True)


async def test_dropped_output_is_an_error_that_says_where_to_go_on(cluster):
    script = "import sys; sys.stdout.buffer.write(bytes(range(251)) * 100_000)"
    job = await finished(cluster, await submit(cluster, sys.executable, "-c", script))
    with FileReader(job_log(cluster, job.id)) as reader:
        with pytest.raises(Dropped, match=f"cannot read 'stdout of job {job.id}' at position 0") as gap:
            await asyncio.to_thread(reader.read_some)
        reader.seek(gap.value.resume_at)
        same = await asyncio.to_thread(reader.read) == (bytes(range(251)) * 100_000)[gap.value.resume_at :]
        assert same


async def test_the_clusters_errors_keep_their_class(cluster):
    with pytest.raises(NotFound, match="cannot read 'stdout of job nope' at position 3"):
        await asyncio.to_thread(FileReader(job_log(cluster, "nope"), 3).read, 1)


async def test_reading_on_the_event_loop_is_refused_rather_than_hanging(cluster):
    with pytest.raises(RuntimeError, match=r"asyncio\.to_thread"):
        FileReader(job_log(cluster, "any")).read(1)

"""Random operations on a reader, checked against `io.BytesIO`, and a source that records what it is asked."""

import io
import random

KIB, MIB = 1 << 10, 1 << 20


def content(size, seed=0):
    """Random bytes, in which a line break comes about every 256."""
    return random.Random(seed).randbytes(size)


class Recorded:
    name = "recorded"

    def __init__(self, data, most=None):
        self.data, self.most = data, most
        self.reads = []
        self.closings = 0

    @property
    def sizes(self):
        return [size for _, size in self.reads]

    def size(self):
        return len(self.data)

    def read_at(self, pos, size):
        self.reads.append((pos, size))
        return self.data[pos : pos + min(size, self.most or size)]

    def close(self):
        self.closings += 1


def agree(reader, data, seed, steps=200, append=None):
    """With `append`, which is given all that the source should now hold, the source grows along the way."""
    rng = random.Random(seed)
    model = io.BytesIO(data)
    model.seek(reader.tell())
    operations = ["read", "read", "readline", "readinto", "read_some", "peek", "copy_to", "lines", "sync"]
    operations += ["seek", "seek", "seek near", "seek from end", "size", "new_reader", "read all"] * reader.seekable()
    operations += ["append"] * bool(append)
    for step in range(steps):
        operation, pos = rng.choice(operations), model.tell()
        # Either side of every power of two, which is where buffers end.
        size = max(0, (1 << rng.randrange(22 if reader.seekable() else 17)) + rng.randint(-1, 1))
        where = f"seed {seed}, step {step}: {operation} {size} at {pos}"
        match operation:
            case "read" | "readline":
                got, expected = getattr(reader, operation)(size), getattr(model, operation)(size)
            case "read all":
                got, expected = reader.read(), model.read()
            case "readinto":
                got = bytearray(size)
                got, expected = got[: reader.readinto(got)], model.read(size)
            case "read_some":
                got = reader.read_some(size)
                expected = model.read(min(size, max(1, len(got))))
            case "peek":
                got, expected = reader.peek(size + 1), data[pos : pos + size + 1]
            case "copy_to":
                copy = io.BytesIO()
                assert reader.copy_to(copy, size) == copy.tell(), where
                got, expected = copy.getvalue(), model.read(size)
            case "lines":
                got, expected = ([line for _, line in zip(range(9), it, strict=False)] for it in (reader, model))
            case "sync":
                got, expected = reader.sync(), None
            case "seek":
                target = rng.randrange(len(data) + 100)
                got, expected = reader.seek(target), model.seek(target)
            case "seek near":
                offset = rng.choice([size, -min(size, pos)])
                got, expected = reader.seek(offset, io.SEEK_CUR), model.seek(offset, io.SEEK_CUR)
            case "seek from end":
                offset = -min(size, len(data))
                got, expected = reader.seek(offset, io.SEEK_END), model.seek(offset, io.SEEK_END)
            case "size":
                got, expected = reader.size(), len(data)
            case "new_reader":
                with reader:
                    reader = reader.new_reader(rng.choice([None, pos]))
                got = expected = None
            case "append":
                data += rng.randbytes(size % (64 * KIB))
                append(data)
                model = io.BytesIO(data)
                got, expected = pos, model.seek(pos)
        # Not in the assertion itself, whose report would compare megabytes.
        same = got == expected
        assert same, where
        assert reader.tell() == model.tell(), where
    with reader:
        same = reader.read() == model.read()
    assert same, f"seed {seed}: the rest"

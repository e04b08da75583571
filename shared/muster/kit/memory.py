from functools import cache


@cache
def expect_large_buffers() -> None:
    """Stop glibc from giving each large buffer back to the kernel, which then has to clear its pages again.

    It keeps twice the size of the largest block that it has seen freed. This one is never touched, so it costs nothing.
    """
    bytes(16 * 1024 * 1024)

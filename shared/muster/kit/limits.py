"""The limits that every service keeps. docs/limits.md explains them to users."""

KIB = 1024
MIB = 1024 * KIB

ID_BYTES = 256
RECORD_BYTES = 512 * KIB
BATCH_ITEMS = 4096
PAGE_RECORDS = 1000

# NATS closes the connection of whoever sends more, headers included.
MESSAGE_BYTES = MIB
# What is left of that after our headers and the one that NATS adds between accounts.
BODY_BYTES = MESSAGE_BYTES - 4 * KIB

CALLER_REQUESTS = 8192
# What a caller may have waiting while the service is this far behind.
LATE_MS, LATE_REQUESTS = 500, 1024
CALLER_BYTES = 32 * MIB
UNSAVED_BYTES = 128 * MIB

RECEIPT_MS = 10 * 60 * 1000
RECEIPT_COUNT = 200_000

-- Format 1 of a service's store. The blobs are the messages in proto/store.proto.

-- One row for each commit that changed something, keyed by its last revision. Watches read it too.
CREATE TABLE log (revision INTEGER PRIMARY KEY, at_ms INTEGER NOT NULL, changes BLOB NOT NULL);

-- One row for each commit that answered a request id. They expire apart from the log.
CREATE TABLE receipts (serial INTEGER PRIMARY KEY, at_ms INTEGER NOT NULL, receipts BLOB NOT NULL);

-- Every record as of `folded.revision`, or newer: replaying the later log over it gives the present state.
CREATE TABLE records (
    collection TEXT NOT NULL,
    id TEXT NOT NULL,
    record BLOB NOT NULL,
    PRIMARY KEY (collection, id)
) WITHOUT ROWID;

CREATE TABLE folded (revision INTEGER NOT NULL);
INSERT INTO folded VALUES (0);

-- How far a replicated store has come in its stream, and a digest of the last commit.
CREATE TABLE place (sequence INTEGER NOT NULL, serial INTEGER NOT NULL, checksum BLOB NOT NULL);
INSERT INTO place VALUES (0, 0, x'');

-- Lets a commit be one statement, and so one trip to SQLite's thread.
CREATE VIEW commits (revision, serial, at_ms, changes, receipts, sequence, checksum) AS VALUES (0, 0, 0, 0, 0, 0, 0);
CREATE TRIGGER append INSTEAD OF INSERT ON commits BEGIN
    INSERT INTO log SELECT new.revision, new.at_ms, new.changes WHERE length(new.changes);
    INSERT INTO receipts SELECT new.serial, new.at_ms, new.receipts WHERE length(new.receipts);
    UPDATE place SET (sequence, serial, checksum) = (new.sequence, new.serial, new.checksum) WHERE new.sequence;
END;

-- body is the record as JSON, without its vector. The other columns are for filters.
-- seq is never reused, and changes whenever the record's terms or audience do.
CREATE TABLE records (
	seq          INTEGER PRIMARY KEY AUTOINCREMENT,
	id           TEXT NOT NULL UNIQUE,
	audience     TEXT NOT NULL,
	kind         TEXT NOT NULL,
	status       TEXT NOT NULL,
	conversation TEXT NOT NULL,
	previous     TEXT NOT NULL,
	time         INTEGER NOT NULL,
	scored       INTEGER NOT NULL,
	embedder     TEXT NOT NULL,
	body         BLOB NOT NULL
);
CREATE INDEX by_audience     ON records (audience, kind, time, id, status);
CREATE INDEX by_kind         ON records (kind, scored, time, id);
CREATE INDEX by_status       ON records (status, time, id);
CREATE INDEX by_embedder     ON records (embedder, time, id);
CREATE INDEX by_conversation ON records (conversation, kind, time, id);
CREATE INDEX by_previous     ON records (previous);

CREATE TABLE people (
	person TEXT, kind TEXT, time INTEGER, id TEXT, audience TEXT, status TEXT, seq INTEGER,
	PRIMARY KEY (person, kind, time, id)
) WITHOUT ROWID;

CREATE TABLE rests (target TEXT, seq INTEGER, PRIMARY KEY (target, seq)) WITHOUT ROWID;

CREATE TABLE vectors (seq INTEGER PRIMARY KEY, vector BLOB NOT NULL);

-- What the index holds of each record, ready to load one audience at a time.
CREATE TABLE entries (audience TEXT, seq INTEGER, entry BLOB NOT NULL, PRIMARY KEY (audience, seq)) WITHOUT ROWID;

-- A memory.db of format 1, without its derived search tables.
PRAGMA application_id = 1667329357;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE anchors (
        id TEXT NOT NULL,
        position INTEGER NOT NULL,
        file_path TEXT NOT NULL,
        qualified_name TEXT,
        kind TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        signature TEXT,
        source TEXT,
        explicit INTEGER NOT NULL,
        PRIMARY KEY (id, position)
    );
INSERT INTO "anchors" VALUES('e3bf92b79949',0,'src/jobs.py','enqueue','function','5f1c0e7a','def enqueue(job)','def enqueue(job):
    broker.send(job)',1);
CREATE TABLE history (id TEXT NOT NULL, at INTEGER NOT NULL, action TEXT NOT NULL, reason TEXT);
INSERT INTO "history" VALUES('7536884eccff',1780000000,'forget','Redesigned');
INSERT INTO "history" VALUES('a3afe92f23b5',1780000000,'purge',NULL);
CREATE TABLE jobs (id TEXT PRIMARY KEY, digest TEXT NOT NULL, at INTEGER NOT NULL, receipt TEXT NOT NULL);
INSERT INTO "jobs" VALUES('75feecffab87','3d6dbbf75cc0a759d008b18d4e84994214f8c0a265de7bbed6db50b7e1609922',1780000000,'{"job_id": "75feecffab87", "status": "succeeded", "stored": 1, "duplicates": 0, "redacted": 0}');
CREATE TABLE journal (id TEXT PRIMARY KEY, at INTEGER NOT NULL, text TEXT NOT NULL);
INSERT INTO "journal" VALUES('5bdf1a810345',1780000000,'We may drop the queue');
CREATE TABLE memories (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        kind TEXT NOT NULL,
        status TEXT NOT NULL,
        team INTEGER NOT NULL,
        parent_id TEXT,
        type TEXT NOT NULL,
        topic TEXT,
        session TEXT,
        role TEXT,
        agent TEXT,
        target_agent TEXT,
        message_id TEXT,
        turn TEXT,
        author TEXT,
        created_at INTEGER NOT NULL,
        updated_at INTEGER NOT NULL,
        recalled_at INTEGER NOT NULL,
        stability REAL NOT NULL,
        recalls INTEGER NOT NULL,
        digested_at INTEGER,
        changed INTEGER NOT NULL
    );
INSERT INTO "memories" VALUES(1,'f924277a844c','note','active',0,NULL,'semantic',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1780000000,1780000000,1780000000,7.0,0,NULL,1);
INSERT INTO "memories" VALUES(2,'b0a775dfb74c','note','active',0,'f924277a844c','semantic','infra',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1779222400,1779222400,1780000000,7.0,0,NULL,2);
INSERT INTO "memories" VALUES(3,'e3bf92b79949','note','active',0,'f924277a844c','semantic','infra',NULL,NULL,'planner',NULL,NULL,NULL,NULL,1780000000,1780000000,1780000000,7.0,0,NULL,3);
INSERT INTO "memories" VALUES(4,'7536884eccff','note','forgotten',0,NULL,'semantic',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1780000000,1780000000,1780000000,7.0,0,NULL,5);
INSERT INTO "memories" VALUES(5,'a3afe92f23b5','note','purged',0,NULL,'semantic',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1780000000,1780000000,1780000000,7.0,0,NULL,7);
INSERT INTO "memories" VALUES(6,'4cb4a23d987d','message','active',0,NULL,'episodic',NULL,'s1','user',NULL,NULL,'m0',NULL,NULL,1780000000,1780000000,1780000000,7.0,0,NULL,9);
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT INTO "meta" VALUES('generation',11);
INSERT INTO "meta" VALUES('store_id','89c1eb139b751638');
CREATE TABLE relations (
        id TEXT NOT NULL,
        kind TEXT NOT NULL,
        target TEXT NOT NULL,
        position INTEGER NOT NULL,
        PRIMARY KEY (id, kind, target)
    ) WITHOUT ROWID;
INSERT INTO "relations" VALUES('e3bf92b79949','link','f924277a844c',0);
INSERT INTO "relations" VALUES('e3bf92b79949','supersedes','b0a775dfb74c',0);
CREATE TABLE requests (key TEXT PRIMARY KEY, digest TEXT NOT NULL, id TEXT NOT NULL, result TEXT NOT NULL);
INSERT INTO "requests" VALUES('33e16bc480019ee4a86b6fb0c02650dad76f1f880c37c0f56aed865a18a7fcca','32eb65145aa83da84489fa99423c446e962168c004e0152c82e6f1f99366f4af','f924277a844c','{"redacted": 0, "similar": []}');
CREATE TABLE shared_files (
        checkout TEXT NOT NULL,
        name TEXT NOT NULL,
        stamp TEXT NOT NULL,
        id TEXT,
        problem TEXT,
        PRIMARY KEY (checkout, name)
    );
CREATE TABLE state (
        agent TEXT PRIMARY KEY,
        current_task TEXT,
        next_action TEXT,
        blocked_reason TEXT,
        expires_at INTEGER NOT NULL
    );
INSERT INTO "state" VALUES('','Port the queue',NULL,NULL,1780086400);
CREATE TABLE tasks (
        id TEXT PRIMARY KEY,
        kind TEXT NOT NULL,
        at INTEGER NOT NULL,
        inputs_digest TEXT NOT NULL,
        validated_digest TEXT,
        result TEXT
    );
INSERT INTO "tasks" VALUES('1be4b96ec556','remember',1780000000,'1c35ad24a3abe4a5b0826ec8cbd07041ec7863942851e4837fd823a6175b3b5c',NULL,NULL);
CREATE TABLE texts (seq INTEGER PRIMARY KEY, summary TEXT NOT NULL, body TEXT NOT NULL);
INSERT INTO "texts" VALUES(1,'Services','What we run');
INSERT INTO "texts" VALUES(2,'Queue','Jobs run on rabbitmq');
INSERT INTO "texts" VALUES(3,'Queue','Jobs run on kafka');
INSERT INTO "texts" VALUES(4,'Fonts','Serif');
INSERT INTO "texts" VALUES(6,'Which queue?','Which queue?');
CREATE INDEX memories_by_creation ON memories (created_at);
CREATE INDEX memories_by_change ON memories (changed);
CREATE UNIQUE INDEX memories_by_message ON memories (session, message_id) WHERE message_id IS NOT NULL;
CREATE INDEX memories_by_turn ON memories (turn) WHERE turn IS NOT NULL;
CREATE INDEX relations_by_target ON relations (target, kind);
CREATE INDEX anchors_by_file ON anchors (file_path);
CREATE INDEX history_by_memory ON history (id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('memories',6);
COMMIT;

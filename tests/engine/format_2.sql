-- A library as MiniRAG 0.2.0 wrote it. <papers> stands for the folder of its files.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('2');
CREATE TABLE conversations (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	title TEXT NOT NULL
);
INSERT INTO "conversations" VALUES(1,'Who keeps bees?');
CREATE TABLE document_texts (
	document_id INTEGER NOT NULL, 
	deflated BLOB NOT NULL, layout BLOB, 
	PRIMARY KEY (document_id), 
	FOREIGN KEY(document_id) REFERENCES documents (id) ON DELETE CASCADE
);
INSERT INTO "document_texts" VALUES(1,X'789C05C1D109C0200C05C055DE040ED1EF96529C208107068316937EB87DEF2E5929783E734727DF8092011B382D748E82DA88A07BA0CDC18D9CB8975AE290CEB5CB0F0FE41755',X'789C45CAC10A80201084E17799F31E3A79F055A283E562A258E80681F8EE19811D67FEAF628DC7160AF45C117CB2D010BE058422260BF444E0F7568A701AC7D0E98A91B0B3B13EB9EEBBB54646289D73FE565B08E2258EF8C3F6008F13285A');
INSERT INTO "document_texts" VALUES(2,X'789C15CAC10980300C05D0BB53FC093A8417F520E808294609D6B4246DC1EDC5777E63A6EAC3B074526C5C2D7718171273384912BD10FF02514C07A9DF013323B6D761B9304ECB0F56B24AD89BA4143EB0491CF3',X'789C9D8C310A83401045EFF2EB294410654AAF112CC6ECA08BCB1ADC0904C4BBAB18368D55CACF7BFFADE8C3FC9C12F8B162F2D18131AA381F071092C962E082A027A9082F19141CDF2150F618ED2C960EDF89659A8E8B2ED7DA28C74D3FF62BD7DF7253FE9DEE08E62DE8ADBBEDD1D448F6');
CREATE TABLE documents (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	path TEXT NOT NULL, 
	is_file BOOLEAN NOT NULL, 
	status TEXT NOT NULL, 
	error TEXT, 
	version INTEGER NOT NULL, 
	title TEXT NOT NULL, 
	date TEXT, 
	dateline TEXT NOT NULL, 
	passage_count INTEGER NOT NULL, 
	size BIGINT, 
	modified_ns BIGINT, 
	digest TEXT, 
	recipe TEXT, cause TEXT, unscanned INTEGER DEFAULT '0' NOT NULL, computer TEXT DEFAULT '' NOT NULL, 
	UNIQUE (path)
);
INSERT INTO "documents" VALUES(1,'<papers>/bees.txt',1,'indexed',NULL,1,'',NULL,'',1,66,1799071677989284418,'d975b2422a7aaa941022f7f31e5a0cf2cdd184aa36bd077c54375a5e13e7f3e7','4/140/0',NULL,0,'');
INSERT INTO "documents" VALUES(2,'<papers>/boats.md',1,'indexed',NULL,1,'Boats',NULL,'',1,84,1799071677989366071,'51955e097377b19117b0a13b4ea7118c2f8142907c4a2280c6a80b61b753538a','4/140/0',NULL,0,'');
INSERT INTO "documents" VALUES(3,'<papers>/empty.txt',1,'failed','the file is empty',0,'',NULL,'',0,0,1799071677989661355,NULL,'4/140/0','empty',0,'');
INSERT INTO "documents" VALUES(5,'stars.txt',0,'waiting',NULL,0,'',NULL,'',0,NULL,NULL,NULL,NULL,NULL,0,'');
CREATE TABLE embeddings (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	digest BLOB NOT NULL, 
	revision INTEGER NOT NULL, 
	parts INTEGER NOT NULL, 
	vectors BLOB NOT NULL, 
	UNIQUE (digest)
);
INSERT INTO "embeddings" VALUES(1,X'A57C852C2911F95AD7A6E061',6,1,X'1F103FE5A7303FD2061841CCC3FEF91829BEE3D306B9ED2DEC14F7F9CADEEA2CD841CE0435DF7810D2C4B901C6F61DF81FE5E4FFECF00B031423260E1D2EFD04CCAAA127FEDE0EF1000B495B50E314DEC7D7D12EEBCB2CE2370810D7E9D3DF17B1EFFC38EF4139E3C9E30C1F1F0DEBF62034C33BE4CC32DC420FE3361004FB00F70D14631A21BA3BDCF9C5DDCFF4F4590BDCEE08FFF1CEFA1335FFD1281A41153522F63A0301E10F1B2036430EEADF1B7FDEFC15F8333E0105F8020816110F144FEB14EF0515ED143F0592D62B0D02F84BCD2A0D11D2F0B4ED13C83BF3E8B800DCD11E05041D00E8E505BB9960F0F82C3EDBE8EBA462EA22F9FD1766CBDEF0B904D3F92AEDF5ED15F5B2F709FF1EF62D061511D3B10F06520AEF16E00CEB2D12D6080108F10A481AB904C54D07F7FDFEDFEC0C3B30F6DA0EF80BE01600C0F9000FD3010B331C140ABB40C001DF0124E04E34D027CF4C09C1E5F61B05E903E81E2EDEB7FA050BACDA200DE8DCF6ED38D72935ED3D31E8D8E0D9D23837FFF1F5DF');
INSERT INTO "embeddings" VALUES(2,X'FC37B51443282A0A0A05E7D4',6,1,X'D16235E8D8C63526D00FF238BC0EC911C22AFDE6A9E729E7F006052F1AF9C0FDA20B223222DACA1003FEB651E8FCECE10442BA16EAB91301012E160F5D099A06EDDA015ECF0D1FE3F7262ADA07EFE51CB801CFEDEBF645183A1322EDDED1C658D22209274EF65FE6CD27E822FDD7B602EBD9CF07B7E625C154D8181DC918210011E7FA290A3AEE06BA3AB50DD3CFEDF416DCC3102B1C24DA330F28CD282207ED3918BD08FACFCEF949DE2B7FE7DC28F32EFD0C07B3FACB02221809FEDDF6520F64F63726EC10B2EC01150DF6BD1BDE13B8FF252BFCED20F90219BF2D3BC9FC00FFED10110EF704D6EEFEF0952F4A081310F3C5CBF83F2458C5015FE2B917FDFA0648E7404121C1E853D41419B1C4CADCDCF4F939EBE52243E89BFA56ECCD1E23133024CAE8DB1F45CD08014BFA3E210435A4F929DBA8EF0C29EB2F13CC0FF400ED1ACB1EFA0A0221B222E0F8E1FD0AFEF63AD81816320F1CDB020B3140E00202D52435EF2408E2F9DC12CFE5D60D08D3FE0B153749F3F307FD01D6E4BFED131B');
CREATE TABLE enriched_passages (
	passage_id INTEGER NOT NULL, 
	model TEXT NOT NULL, 
	PRIMARY KEY (passage_id), 
	FOREIGN KEY(passage_id) REFERENCES passages (id) ON DELETE CASCADE
);
INSERT INTO "enriched_passages" VALUES(1,'2/custom:conftest.ScriptedModel');
CREATE TABLE enrichment_runs (
	documents TEXT NOT NULL, 
	passages_left INTEGER
);
CREATE TABLE exchanges (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	conversation_id INTEGER NOT NULL, 
	asked TEXT NOT NULL, 
	question TEXT NOT NULL, 
	answer_text TEXT NOT NULL, 
	folded TEXT NOT NULL, 
	stopped BOOLEAN NOT NULL, 
	answer TEXT, 
	FOREIGN KEY(conversation_id) REFERENCES conversations (id) ON DELETE CASCADE
);
INSERT INTO "exchanges" VALUES(1,1,'2027-01-04T14:07:59.196399+00:00','Who keeps bees?','Marta Quill keeps bees. [1]','who keeps bees?
marta quill keeps bees. [1]',0,'{"text": "Marta Quill keeps bees. [1]", "kind": "written", "sentences": [{"text": "Marta Quill keeps bees.", "citations": [{"number": 1, "document_id": 1, "document": "<papers>/bees.txt", "version": 1, "page": null, "start": 0, "end": 33, "quote": "Marta Quill keeps bees in Lisbon.", "page_label": null}]}], "sources": [{"id": 1, "document_id": 1, "document": "<papers>/bees.txt", "version": 1, "title": "bees.txt", "date": null, "page": null, "heading": "", "start": 0, "end": 66, "text": "Marta Quill keeps bees in Lisbon. She sells honey to Orbit Bakery.", "score": 17.065369013547897, "page_label": null, "sender": null}, {"id": 2, "document_id": 2, "document": "<papers>/boats.md", "version": 1, "title": "Boats", "date": null, "page": null, "heading": "Boats", "start": 0, "end": 82, "text": "Boats\n\nIvan Petrov repairs sailing boats in Gdansk. He buys rope from Marta Quill.", "score": 2.511767542231116, "page_label": null, "sender": null}], "retrieval": {"question": "Who keeps bees?", "mode": "mini", "passages": [], "paths": [], "seconds": 0.010469591999935801, "rerank_seconds": 0.0, "notices": [], "relevance": null}, "first_text_seconds": 0.012421531000654795, "seconds": 0.012449633000869653}');
CREATE TABLE exclusions (
	path TEXT NOT NULL, 
	size BIGINT, 
	digest TEXT, 
	PRIMARY KEY (path)
);
INSERT INTO "exclusions" VALUES('<papers>/left out.txt',61,'69d5e4be479e062b40d1e73c9b38f002dcd56c3366f4c9b65a4994768a1734ae');
CREATE TABLE extractions (
	digest BLOB NOT NULL, 
	model TEXT NOT NULL, 
	reply TEXT NOT NULL, 
	seconds FLOAT NOT NULL, 
	revision INTEGER NOT NULL, 
	PRIMARY KEY (digest, model)
);
INSERT INTO "extractions" VALUES(X'A57C852C2911F95AD7A6E061','2/custom:conftest.ScriptedModel','{"people": ["Marta Quill"], "organisations": ["Orbit Bakery"], "places": [], "works": [], "things": ["honey"], "facts": [["Marta Quill", "sells", "honey"]]}',1.21897499957412946969e-03,10);
CREATE TABLE found_passages (
	exchange_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	document_id INTEGER NOT NULL, 
	found TEXT NOT NULL, 
	PRIMARY KEY (exchange_id, position), 
	FOREIGN KEY(exchange_id) REFERENCES exchanges (id) ON DELETE CASCADE, 
	FOREIGN KEY(document_id) REFERENCES documents (id) ON DELETE CASCADE
);
INSERT INTO "found_passages" VALUES(1,0,1,'{"passage": {"id": 1, "document_id": 1, "document": "<papers>/bees.txt", "version": 1, "title": "bees.txt", "date": null, "page": null, "heading": "", "start": 0, "end": 66, "text": "Marta Quill keeps bees in Lisbon. She sells honey to Orbit Bakery.", "score": 17.065369013547897, "page_label": null, "sender": null}, "paths": []}');
INSERT INTO "found_passages" VALUES(1,1,2,'{"passage": {"id": 2, "document_id": 2, "document": "<papers>/boats.md", "version": 1, "title": "Boats", "date": null, "page": null, "heading": "Boats", "start": 0, "end": 82, "text": "Boats\n\nIvan Petrov repairs sailing boats in Gdansk. He buys rope from Marta Quill.", "score": 2.511767542231116, "page_label": null, "sender": null}, "paths": []}');
CREATE TABLE graph_facts (
	kind TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY (kind, subject)
);
INSERT INTO "graph_facts" VALUES('entity','lisboa','["Lisboa", "place", null, null, "", "lisbon", false, false, ""]');
INSERT INTO "graph_facts" VALUES('entity','lisbon','["Lisbon", "place", "Lisboa", null, "", null, false, false, ""]');
CREATE TABLE graph_history (
	id INTEGER NOT NULL, 
	action TEXT NOT NULL, 
	names TEXT NOT NULL, 
	undone BOOLEAN NOT NULL, 
	changes TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "graph_history" VALUES(1,'update_entity','["Lisbon"]',0,'[["entity", "lisboa", null, "[\"Lisboa\", \"place\", null, null, \"\", \"lisbon\", false, false, \"\"]"], ["entity", "lisbon", null, "[\"Lisbon\", \"place\", \"Lisboa\", null, \"\", null, false, false, \"\"]"]]');
INSERT INTO "graph_history" VALUES(2,'merge','["Marta Quill", "Orbit Bakery"]',1,'[["entity", "orbitbakery", null, "[\"Orbit Bakery\", \"person\", null, null, \"\", \"martaquill\", false, false, \"\"]"], ["entity", "martaquill", null, "[\"Marta Quill\", \"person\", null, null, \"\", null, false, false, \"\"]"]]');
CREATE TABLE graph_pins (
	"key" TEXT NOT NULL, 
	x FLOAT NOT NULL, 
	y FLOAT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "graph_pins" VALUES('gdansk',1.0,2.0);
CREATE TABLE library (
	revision INTEGER NOT NULL, 
	embedding_model TEXT
, purge_due INTEGER, identity TEXT, index_settings TEXT);
INSERT INTO "library" VALUES(19,'english',NULL,NULL,NULL);
CREATE TABLE mentions (
	passage_id INTEGER NOT NULL, 
	start INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	"end" INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	type TEXT NOT NULL, 
	role INTEGER NOT NULL, 
	PRIMARY KEY (passage_id, start, "key"), 
	FOREIGN KEY(passage_id) REFERENCES passages (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "mentions" VALUES(1,0,'lisbon',33,'Lisbon','place',0);
INSERT INTO "mentions" VALUES(1,0,'martaquill',33,'Marta Quill','person',0);
INSERT INTO "mentions" VALUES(1,34,'honey',66,'honey','concept',4);
INSERT INTO "mentions" VALUES(1,34,'orbitbakery',66,'Orbit Bakery','person',0);
INSERT INTO "mentions" VALUES(2,7,'boats',51,'Boats','concept',2);
INSERT INTO "mentions" VALUES(2,7,'gdansk',51,'Gdansk','place',0);
INSERT INTO "mentions" VALUES(2,7,'ivanpetrov',51,'Ivan Petrov','person',0);
INSERT INTO "mentions" VALUES(2,52,'martaquill',82,'Marta Quill','person',0);
CREATE TABLE mount_points (
	path TEXT NOT NULL, 
	computer TEXT DEFAULT '' NOT NULL, 
	PRIMARY KEY (path, computer)
);
CREATE TABLE passages (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	document_id INTEGER NOT NULL, 
	revision INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	start INTEGER NOT NULL, 
	"end" INTEGER NOT NULL, 
	page INTEGER, 
	heading TEXT NOT NULL, 
	digest BLOB NOT NULL, 
	text TEXT NOT NULL, date TEXT, page_label TEXT, sender TEXT, 
	FOREIGN KEY(document_id) REFERENCES documents (id) ON DELETE CASCADE
);
INSERT INTO "passages" VALUES(1,1,10,0,0,66,NULL,'',X'A57C852C2911F95AD7A6E061','Marta Quill keeps bees in Lisbon. She sells honey to Orbit Bakery.',NULL,NULL,NULL);
INSERT INTO "passages" VALUES(2,2,4,0,0,82,NULL,'Boats',X'FC37B51443282A0A0A05E7D4','Boats

Ivan Petrov repairs sailing boats in Gdansk. He buys rope from Marta Quill.',NULL,NULL,NULL);
CREATE TABLE quoted_documents (
	exchange_id INTEGER NOT NULL, 
	document_id INTEGER NOT NULL, 
	PRIMARY KEY (exchange_id, document_id), 
	FOREIGN KEY(exchange_id) REFERENCES exchanges (id) ON DELETE CASCADE
);
INSERT INTO "quoted_documents" VALUES(1,1);
INSERT INTO "quoted_documents" VALUES(1,2);
CREATE TABLE relations (
	passage_id INTEGER NOT NULL, 
	source TEXT NOT NULL, 
	target TEXT NOT NULL, 
	label TEXT NOT NULL, 
	description TEXT NOT NULL, 
	PRIMARY KEY (passage_id, source, target), 
	FOREIGN KEY(passage_id) REFERENCES passages (id) ON DELETE CASCADE
);
INSERT INTO "relations" VALUES(1,'martaquill','honey','sells','Marta Quill sells honey');
CREATE TABLE removals (
	revision INTEGER NOT NULL, 
	index_name TEXT NOT NULL, 
	item TEXT NOT NULL
);
CREATE TABLE scanned_pages (
	document_id INTEGER NOT NULL, 
	digest TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	page BLOB NOT NULL, 
	PRIMARY KEY (document_id, digest, number), 
	FOREIGN KEY(document_id) REFERENCES documents (id) ON DELETE CASCADE
);
CREATE TABLE tracks (
	id TEXT NOT NULL, 
	document_id INTEGER NOT NULL, 
	accepted BIGINT NOT NULL, 
	PRIMARY KEY (id, document_id), 
	FOREIGN KEY(document_id) REFERENCES documents (id) ON DELETE CASCADE
);
INSERT INTO "tracks" VALUES('36294b7ebb714e739b0e5db310a2af33',5,1799071679);
CREATE TABLE uploads (
	document_id INTEGER NOT NULL, 
	revision INTEGER NOT NULL, 
	suffix TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	content BLOB NOT NULL, 
	PRIMARY KEY (document_id), 
	FOREIGN KEY(document_id) REFERENCES documents (id) ON DELETE CASCADE
);
INSERT INTO "uploads" VALUES(5,17,'.txt','69d5e4be479e062b40d1e73c9b38f002dcd56c3366f4c9b65a4994768a1734ae',X'4E6F6F72204861646461642070686F746F6772617068732064697374616E742067616C6178696573207468726F75676820612074656C6573636F70652E');
CREATE TABLE watched_folders (
	path TEXT NOT NULL, 
	inode TEXT NOT NULL, 
	computer TEXT DEFAULT '' NOT NULL, 
	PRIMARY KEY (path, computer)
);
INSERT INTO "watched_folders" VALUES('<papers>','2204630','');
CREATE INDEX ix_documents_status ON documents (status);
CREATE INDEX ix_passages_digest ON passages (digest);
CREATE INDEX ix_passages_document_id ON passages (document_id);
CREATE INDEX ix_passages_revision ON passages (revision);
CREATE INDEX ix_mentions_key ON mentions ("key");
CREATE INDEX ix_embeddings_revision ON embeddings (revision);
CREATE INDEX ix_removals_revision ON removals (revision);
CREATE INDEX ix_exchanges_conversation_id ON exchanges (conversation_id);
CREATE INDEX ix_quoted_documents_document_id ON quoted_documents (document_id);
CREATE INDEX ix_found_passages_document_id ON found_passages (document_id);
CREATE INDEX ix_tracks_document_id ON tracks (document_id);
CREATE INDEX ix_tracks_accepted ON tracks (accepted);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('documents',5);
INSERT INTO "sqlite_sequence" VALUES('passages',3);
INSERT INTO "sqlite_sequence" VALUES('embeddings',3);
INSERT INTO "sqlite_sequence" VALUES('conversations',1);
INSERT INTO "sqlite_sequence" VALUES('exchanges',1);
COMMIT;

-- An id is the SHA-256 of the content, in hexadecimal.
CREATE TABLE thinkd_attachments (
    session bytea,
    id text COLLATE "C",
    content bytea NOT NULL,
    PRIMARY KEY (session, id)
);
-- Media are compressed already.
ALTER TABLE thinkd_attachments ALTER content SET STORAGE EXTERNAL;

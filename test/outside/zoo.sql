-- Every kind of column and object, with the values that a careless copy changes. 5.7 skips the comments that begin with a version.
SET NAMES utf8mb4, sql_mode = 'NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES', time_zone = '+05:30';
CREATE DATABASE zoo CHARACTER SET utf8mb4;
CREATE DATABASE `old ``wing``` CHARACTER SET latin1;
USE zoo;

CREATE TABLE numbers (
  id INT AUTO_INCREMENT PRIMARY KEY, tiny TINYINT, huge BIGINT UNSIGNED, padded INT(6) ZEROFILL, exact DECIMAL(65, 30), single FLOAT, rounded FLOAT(7, 3),
  twice DOUBLE, flag BIT(1), bits BIT(64), `select` BOOL DEFAULT TRUE
);
INSERT INTO numbers (id, tiny, huge, padded, exact, single, rounded, twice, flag, bits) VALUES
  (0, -128, 18446744073709551615, 42, -99999999999999999999999999999999999.999999999999999999999999999999, 1.2345678, 1234.567, 0.1e0 + 0.2e0, 1, 0xFFFFFFFFFFFFFFFF),
  (1, 127, 0, 0, 0.000000000000000000000000000001, 3.402823466e38, -0.001, 1.7976931348623157e308, 0, 0x0A095C00),
  (2, NULL, NULL, NULL, NULL, 1.17549435e-38, NULL, 2.2250738585072014e-308, NULL, NULL),
  (3, 0, 1, 1, 1, 16777217, 0, -1e-300 * 1e-20, 0, 0);
ALTER TABLE numbers AUTO_INCREMENT = 1000;

CREATE TABLE times (id INT PRIMARY KEY, d DATE, dt DATETIME(6), ts TIMESTAMP(3) NULL, t TIME(6), y YEAR, touched TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP);
INSERT INTO times VALUES
  (1, '0000-00-00', '0000-00-00 00:00:00', '0000-00-00 00:00:00', '-838:59:59', 0, '2001-02-03 04:05:06'),
  (2, '2023-02-30', '9999-12-31 23:59:59.999999', '2038-01-19 08:44:07.999', '838:59:59', 2155, '1970-01-01 05:30:01'),
  (3, '2024-00-15', '1000-01-01 00:00:00.000001', '2024-03-31 02:30:00', '-00:00:00.000001', 2000, '0000-00-00 00:00:00'),
  (4, NULL, NULL, NULL, NULL, NULL, '2020-01-01');

CREATE TABLE texts (
  id INT PRIMARY KEY, fixed CHAR(10), four VARCHAR(100), three VARCHAR(100) CHARACTER SET utf8, latin VARCHAR(100) CHARACTER SET latin1,
  japanese VARCHAR(100) CHARACTER SET sjis, wide VARCHAR(100) CHARACTER SET utf16, body LONGTEXT, raw BINARY(4), bytes LONGBLOB,
  size ENUM('2', '1', 'größe', 'it''s'), tags SET('a', 'b b', '3'), `名前` VARCHAR(10) DEFAULT 'né,\n' COMMENT 'a\nb', FULLTEXT (four)
);
INSERT INTO texts (id, fixed, four, three, latin, japanese, wide, body, raw, bytes, size, tags) VALUES
  (1, ' a', 'tab\tline\nreturn\rslash\\nul\0 😀 ', 'ß', _latin1 0x81E9FF5C, _sjis 0x955C835C, '😀\n\\\t', '\\N', 0x5C, 0x000A095C5C4E1A, '1', '3,a'),
  (2, '', '', 'NULL', '', '', '', '', '', '', 'no such label', ''),
  (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (4, 'N', '\\', '\\\\', 'é', 'x', 'x', REPEAT('é\\\n', 500000), 0x0A0A0A0A, REPEAT(0x5C00FF, 6000000), 'größe', 'b b');

CREATE TABLE documents (id INT PRIMARY KEY, doc JSON, name VARCHAR(20) AS (doc ->> '$.name') VIRTUAL, size INT AS (JSON_LENGTH(doc)) STORED, KEY (name));
INSERT INTO documents (id, doc) VALUES
  (1, '{"name": "😀\\n\\"", "n": [1, 1.5, 1e100, 18446744073709551615, -9223372036854775808, null, true]}'), (2, 'null'), (3, NULL), (4, '"text"'),
  (5, JSON_OBJECT('price', 1.10, 'at', TIMESTAMP '2020-01-02 03:04:05.678', 'on', DATE '2020-01-02', 'for', TIME '01:02:03', 'blob', 0xCAFE)),
  (6, JSON_ARRAY(1e0, 12345678901234567890.123456789, 0.1e0 + 0.2e0));

CREATE TABLE shapes (id INT PRIMARY KEY, place POINT NOT NULL, area GEOMETRY, SPATIAL KEY (place));
INSERT INTO shapes VALUES (1, POINT(0.1, -1e-7), ST_GeomFromText('POLYGON((0 0, 9 0, 9 9, 0 0))')), (2, POINT(1, 2), ST_GeomFromText('POINT(10 20)', 4326)), (3, POINT(0, 0), NULL);

CREATE TABLE keyless (a INT, b VARCHAR(10));
INSERT INTO keyless VALUES (1, 'same'), (1, 'same'), (NULL, NULL);
CREATE TABLE nothing (id INT PRIMARY KEY) ROW_FORMAT = COMPRESSED;
CREATE TABLE parted (id INT, year INT, PRIMARY KEY (id, year)) PARTITION BY RANGE (year) (PARTITION past VALUES LESS THAN (2000), PARTITION rest VALUES LESS THAN MAXVALUE);
INSERT INTO parted VALUES (1, 1999), (2, 2024);
CREATE TABLE `old ``wing```.`a.b 'c'` (`x``y` VARCHAR(10) PRIMARY KEY);
INSERT INTO `old ``wing```.`a.b 'c'` VALUES ('é');

/*!80000 CREATE TABLE modern (
  id BINARY(16) DEFAULT (UUID_TO_BIN(UUID())) PRIMARY KEY, n INT CHECK (n > 0), hidden INT INVISIBLE, list JSON,
  KEY doubled ((n * 2)), KEY down (n DESC) INVISIBLE, KEY each_value ((CAST(list AS UNSIGNED ARRAY)))) */;
/*!80000 INSERT INTO modern (n, hidden, list) VALUES (1, 7, '[1, 2]'), (2, NULL, NULL) */;

-- The clients move money between the accounts, so the balances add up to zero in any consistent copy.
CREATE TABLE accounts (id INT PRIMARY KEY, balance BIGINT NOT NULL, note JSON);
INSERT INTO accounts (id, balance, note) VALUES (0, 0, '{}'), (1, 0, '{}'), (2, 0, '{}'), (3, 0, '{}'), (4, 0, '{}'), (5, 0, '{}'), (6, 0, '{}'), (7, 0, '{}');
CREATE TABLE transfers (
  id BIGINT AUTO_INCREMENT PRIMARY KEY, account INT NOT NULL, amount INT, memo VARCHAR(200), KEY by_amount (amount), FOREIGN KEY (account) REFERENCES accounts (id) ON DELETE CASCADE
);
CREATE TABLE audit (id BIGINT AUTO_INCREMENT PRIMARY KEY, what VARCHAR(20));
CREATE TRIGGER second_of_two AFTER INSERT ON transfers FOR EACH ROW INSERT INTO audit (what) VALUES ('second');
CREATE TRIGGER zeroth AFTER INSERT ON transfers FOR EACH ROW PRECEDES second_of_two INSERT INTO audit (what) VALUES ('first');

CREATE FUNCTION greeting(name TEXT) RETURNS TEXT DETERMINISTIC RETURN CONCAT('hé; ', name);
CREATE VIEW totals AS SELECT SUM(balance) AS total, greeting('x') AS hello FROM accounts;
CREATE SQL SECURITY INVOKER VIEW a_view_of_a_view AS SELECT total FROM totals;
CREATE EVENT nightly ON SCHEDULE EVERY 1 DAY STARTS '2037-01-01 03:00:00' DO DELETE FROM audit;
CREATE EVENT resting ON SCHEDULE EVERY 1 SECOND STARTS '2020-01-01 00:00:00' DISABLE DO DELETE FROM audit;
CREATE USER reporter IDENTIFIED BY 'reporter';
GRANT SELECT ON zoo.* TO reporter;
SET sql_mode = 'ANSI_QUOTES,PIPES_AS_CONCAT';
CREATE DEFINER = reporter PROCEDURE "quoted"(IN n INT) BEGIN SELECT "id" || 'x' FROM "accounts" LIMIT n; SELECT 2; END

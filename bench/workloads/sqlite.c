// A mixed SQL workload. Prints a checksum of every result.
// Usage: sqlite SEED ROUNDS [second]
// The second workload keeps JSON documents and looks after the database.

#include "sqlite3.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static sqlite3 *db;
static uint64_t state, checksum;

static unsigned below(unsigned limit) {
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (state >> 33) % limit;
}

static const char *word(void) {
  static const char *const words[] = {"amber", "birch", "cedar", "delta",
                                      "ember", "fjord", "grove", "heath",
                                      "islet", "jetty", "knoll"};
  return words[below(sizeof words / sizeof *words)];
}

static int addRow(void *unused, int columns, char **values, char **names) {
  for (int i = 0; i < columns; i++)
    for (const char *p = values[i] ? values[i] : "-"; *p; p++)
      checksum = checksum * 31 + (unsigned char)*p;
  return 0;
}

static void sql(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = sqlite3_vmprintf(format, arguments), *error = NULL;
  va_end(arguments);
  if (sqlite3_exec(db, text, addRow, NULL, &error) != SQLITE_OK) {
    fprintf(stderr, "%s: %s\n", text, error);
    exit(1);
  }
  sqlite3_free(text);
}

static void createShop(void) {
  sql("PRAGMA foreign_keys=ON; "
      "CREATE TABLE c(id INTEGER PRIMARY KEY, name TEXT, "
      "town TEXT COLLATE NOCASE, credit INT CHECK(credit>=0));"
      "CREATE TABLE p(sku TEXT PRIMARY KEY, price INT, stock INT) "
      "WITHOUT ROWID;"
      "CREATE TABLE o(id INTEGER PRIMARY KEY, "
      "c INT REFERENCES c ON DELETE CASCADE, sku TEXT, n INT, day TEXT);"
      "CREATE TABLE log(what TEXT, n INT); CREATE INDEX oc ON o(c,day); "
      "CREATE INDEX ct ON c(town);"
      "CREATE TRIGGER t AFTER INSERT ON o BEGIN "
      "UPDATE p SET stock=stock-new.n WHERE sku=new.sku; "
      "INSERT INTO log VALUES(new.sku,new.n); END;"
      "CREATE VIEW spend AS SELECT o.c, sum(o.n*p.price) total "
      "FROM o JOIN p USING(sku) GROUP BY o.c; BEGIN");
  for (int i = 1; i <= 150; i++)
    sql("INSERT INTO c VALUES(%d,'%s %s',%Q,%d)", i, word(), word(), word(),
        below(9000));
  for (int i = 0; i < 120; i++)
    sql("INSERT INTO p VALUES('s%d',%d,1000) "
        "ON CONFLICT(sku) DO UPDATE SET price=excluded.price",
        i < 80 ? i : below(80), 1 + below(500));
  for (int i = 0; i < 400; i++)
    sql("INSERT INTO o(c,sku,n,day) "
        "VALUES(%d,'s%d',%d,date('2020-01-01','+%d days'))",
        1 + below(150), below(80), 1 + below(9), below(700));
  sql("COMMIT");
}

static void runQuery(void) {
  int k = 1 + below(150);
  switch (below(12)) {
  case 0:
    sql("SELECT name,credit FROM c WHERE town=%Q AND credit BETWEEN %d AND %d "
        "ORDER BY 2,1 LIMIT 5",
        word(), k, k * 60);
    break;
  case 1:
    sql("SELECT c.name,o.day,p.price*o.n FROM c JOIN o ON o.c=c.id "
        "LEFT JOIN p USING(sku) WHERE c.id=%d ORDER BY o.id",
        k);
    break;
  case 2:
    sql("SELECT total FROM spend WHERE c=%d", k);
    break;
  case 3:
    sql("SELECT id,sum(n) OVER (PARTITION BY c ORDER BY id),"
        "rank() OVER (ORDER BY n) FROM o WHERE c BETWEEN %d AND %d ORDER BY id",
        k, k + 3);
    break;
  case 4:
    sql("WITH RECURSIVE s(x,y) AS (SELECT 1,%d UNION ALL "
        "SELECT x+1,(y*7)%%101 FROM s WHERE x<20) "
        "SELECT group_concat(y),max(y) FROM s",
        k);
    break;
  case 5:
    sql("UPDATE c SET credit=credit+%d,name=replace(name,'a','A') "
        "WHERE id IN (%d,%d,%d)",
        k, k, k + 1, k + 7);
    break;
  case 6:
    sql("SELECT upper(substr(name,1,4)),length(name),"
        "CASE WHEN credit>4000 THEN 'hi' ELSE printf('%%05d',credit) END "
        "FROM c WHERE name LIKE '%s%%' ORDER BY id LIMIT 6",
        word());
    break;
  case 7:
    sql("SELECT sku FROM o WHERE c=%d UNION SELECT sku FROM p WHERE price<%d "
        "EXCEPT SELECT 's1' ORDER BY 1",
        k, k / 4);
    break;
  case 8:
    sql("SAVEPOINT s; DELETE FROM c WHERE id=%d; ROLLBACK TO s; RELEASE s", k);
    break;
  case 9:
    sql("SELECT id FROM c WHERE id<%d AND id>%d AND EXISTS(SELECT 1 FROM o "
        "WHERE o.c=c.id AND (n>7 OR day<'2020-03')) ORDER BY id",
        k, k - 12);
    break;
  case 10:
    sql("SELECT strftime('%%Y-%%m',day) m,count(DISTINCT sku) FROM o "
        "WHERE c IN (SELECT id FROM c WHERE town=%Q) "
        "GROUP BY m HAVING count(*)>1 ORDER BY m",
        word());
    break;
  default:
    sql("CREATE TEMP TABLE x AS SELECT * FROM o WHERE c=%d; "
        "SELECT count(*) FROM x; DROP TABLE x",
        k);
  }
}

static void require(int holds) {
  if (!holds) {
    fprintf(stderr, "%s\n", sqlite3_errmsg(db));
    exit(1);
  }
}

static void appendJson(sqlite3_str *text, int depth) {
  switch (depth ? 4 + below(2) : below(4)) {
  case 0:
    sqlite3_str_appendf(text, "%d", below(100000));
    break;
  case 1:
    sqlite3_str_appendf(text, "%d.25", below(1000));
    break;
  case 2:
    sqlite3_str_appendf(text, "\"caf\\u00e9 \\\"%s\\\"\\n\"", word());
    break;
  case 3:
    sqlite3_str_appendall(text, below(2) ? "true" : "null");
    break;
  case 4:
    for (int i = 0, size = 2 + below(4); i < size; i++) {
      sqlite3_str_appendall(text, i ? ", " : "[");
      appendJson(text, depth - 1);
    }
    sqlite3_str_appendall(text, "]");
    break;
  default:
    for (int i = 0, size = 2 + below(4); i < size; i++) {
      sqlite3_str_appendf(text, "%s\"%s%d\": ", i ? ", " : "{", word(), i);
      appendJson(text, depth - 1);
    }
    sqlite3_str_appendall(text, "}");
  }
}

static void createArchive(void) {
  sql("PRAGMA page_size=1024; PRAGMA auto_vacuum=INCREMENTAL;"
      "CREATE TABLE d(id INTEGER PRIMARY KEY, at REAL, doc TEXT, scan BLOB)");
  sqlite3_stmt *insert;
  require(!sqlite3_prepare_v2(db, "INSERT INTO d VALUES(NULL,?,?,?)", -1,
                              &insert, NULL));
  for (int i = 0; i < 60; i++) {
    sqlite3_str *text = sqlite3_str_new(db);
    sqlite3_str_appendall(text, "{\"body\": ");
    appendJson(text, 3);
    sqlite3_str_appendf(text, ", \"size\": %d", below(500));
    sqlite3_str_appendf(text, ", \"owner\": {\"name\": \"%s\"}}", word());
    sqlite3_bind_double(insert, 1, 2459000 + below(64000) / 64.0);
    sqlite3_bind_text(insert, 2, sqlite3_str_finish(text), -1, sqlite3_free);
    sqlite3_bind_zeroblob(insert, 3, 500 + below(3000));
    require(sqlite3_step(insert) == SQLITE_DONE);
    sqlite3_reset(insert);

    sqlite3_blob *scan;
    require(!sqlite3_blob_open(db, "main", "d", "scan", i + 1, 1, &scan));
    for (int at = 0; at + 5 < sqlite3_blob_bytes(scan); at += 200)
      require(!sqlite3_blob_write(scan, word(), 5, at));
    sqlite3_blob_close(scan);
  }
  sqlite3_finalize(insert);
}

static void searchArchive(void) {
  sql("SELECT json_valid(doc),doc->>'$.owner.name',json_type(doc,'$.body'),"
      "json_array_length(doc,'$.body'),doc->'$.body[1]' FROM d");
  sql("UPDATE d SET doc=json_patch(json_set(doc,'$.seen',json_array(id,%Q)),"
      "'{\"owner\":{\"town\":\"%s\",\"old\":null}}') WHERE id%%4=%d",
      "today", word(), below(4));
  sql("SELECT json_group_object(fullkey,atom) FROM d,json_tree(doc) "
      "WHERE d.id%%16=%d AND type='text'",
      below(16));
  sql("SELECT length(json_remove(doc,'$.size')),instr(doc,%Q),"
      "doc GLOB '*[a-f]??er[0-9]*true*[xyz]*',length(doc),"
      "length(trim(lower(hex(substr(scan,1,200))),'0')) FROM d",
      word());
  sql("SELECT datetime(at,'start of month','+1 year','weekday %d'),"
      "time(at,'-90 minutes'),unixepoch(at),strftime('%%j %%W %%f',at),"
      "round(at/7,3),char(945+id%%20,8364) FROM d",
      below(7));
}

static void maintainArchive(void) {
  sql("ALTER TABLE d ADD COLUMN size AS (doc->>'size');"
      "ALTER TABLE d ADD COLUMN note TEXT DEFAULT 'none';"
      "CREATE INDEX ds ON d(size,at); ALTER TABLE d RENAME COLUMN at TO made;"
      "ALTER TABLE d DROP COLUMN note; ALTER TABLE d RENAME TO archive;"
      "DELETE FROM archive WHERE id%%3=%d; PRAGMA incremental_vacuum;"
      "ANALYZE; VACUUM; PRAGMA integrity_check; PRAGMA page_count",
      below(3));
  sqlite3 *copy;
  sqlite3_open(":memory:", &copy);
  sqlite3_exec(copy, "PRAGMA page_size=1024", NULL, NULL, NULL);
  sqlite3_backup *backup = sqlite3_backup_init(copy, "main", db, "main");
  require(backup && sqlite3_backup_step(backup, -1) == SQLITE_DONE);
  sqlite3_backup_finish(backup);
  sqlite3_close(copy);
}

static void runArchive(void) {
  for (int i = 0; i < 2; i++) {
    createArchive();
    for (int j = 0; j < 3; j++)
      searchArchive();
    maintainArchive();
    sql("DROP TABLE archive");
  }
}

static void runShop(void) {
  createShop();
  for (int i = 0; i < 300; i++)
    runQuery();
}

int main(int argc, char **argv) {
  const int isSecond = argc == 4 && strcmp(argv[3], "second") == 0;
  if (argc != 3 && !isSecond) {
    fprintf(stderr, "usage: %s SEED ROUNDS [second]\n", argv[0]);
    return 2;
  }
  state = atoi(argv[1]);
  for (int round = atoi(argv[2]); round > 0; round--) {
    sqlite3_open(":memory:", &db);
    if (isSecond)
      runArchive();
    else
      runShop();
    sqlite3_close(db);
  }
  printf("%llx\n", (unsigned long long)checksum);
}

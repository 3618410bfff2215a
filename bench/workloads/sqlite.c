// A mixed SQL workload. Prints a checksum of every result.
// Usage: sqlite SEED ROUNDS

#include "sqlite3.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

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

int main(int argc, char **argv) {
  if (argc != 3) {
    fprintf(stderr, "usage: %s SEED ROUNDS\n", argv[0]);
    return 2;
  }
  state = atoi(argv[1]);
  for (int round = atoi(argv[2]); round > 0; round--) {
    sqlite3_open(":memory:", &db);
    createShop();
    for (int i = 0; i < 300; i++)
      runQuery();
    sqlite3_close(db);
  }
  printf("%llx\n", (unsigned long long)checksum);
}

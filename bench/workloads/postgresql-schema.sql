-- A lending library, for postgresql.sql. An empty line after a semicolon ends a command.

create table branches (id int primary key, town text not null, fines numeric(12, 2) not null);

create table readers (id int primary key, branch int not null references branches,
                      name varchar(40) not null, joined date not null, borrowed int not null,
                      settings jsonb);

create table books (id int primary key, title text not null, author int not null, year smallint,
                    price numeric(8, 2), copies int check (copies > -1000));

create table loans (id bigserial primary key, reader int not null references readers,
                    book int not null, due timestamp not null, returned boolean default false);

insert into branches select n, 'town ' || chr(65 + n), 0 from generate_series(0, 19) n;

insert into readers
  select n, n * 7 % 20, initcap(substr(md5(n::text), 1, 6 + n % 9)), date '2015-01-01' + n % 3000,
         0, jsonb_build_object('mail', n % 3 = 0, 'limit', 3 + n % 8)
  from generate_series(0, 4999) n;

insert into books
  select n, 'On ' || substr(md5('book' || n), 1, 8 + n % 20), n * 31 % 900, 1900 + n * 13 % 120,
         4 + n * 37 % 5000 / 100.0, 1 + n % 6
  from generate_series(0, 7999) n;

insert into loans (reader, book, due, returned)
  select n * 17 % 5000, n * 101 % 8000, timestamp '2024-01-01' + n * interval '37 minutes', n % 4 > 0
  from generate_series(0, 14999) n;

create index on books (author);

create index on books (title);

create index on loans (reader);

create index on loans (book);

create view open_loans as
  select l.id, l.reader, l.due, b.title, b.price from loans l join books b on b.id = l.book
  where not l.returned;

alter database template0 is_template false;

alter database template1 is_template false;

drop database template0;

drop database template1;

vacuum (freeze, analyze);


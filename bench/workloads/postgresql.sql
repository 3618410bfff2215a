-- A day at the lending library of postgresql-schema.sql. postgresql.c explains the form.

-- weight 14
begin
select name, borrowed, settings->>'limit' from readers where id = {5000} for update
update readers set borrowed = borrowed + 1 where id = {=}
insert into loans (reader, book, due) values ({=}, {8000}, date '2025-01-01' + interval '3 weeks') returning id
update books set copies = copies - 1 where id = {=}
commit

-- weight 10
begin
update loans set returned = true where id = {15000} and not returned returning reader, book
update branches set fines = fines + 0.25 * {12} where id = {20}
commit

-- weight 22
select title, year, price from books where id = {8000}

-- weight 12
select r.name, r.joined, b.town from readers r join branches b on b.id = r.branch where r.id = {5000}

-- weight 10
select title, to_char(due, 'DD Mon YYYY'), round(price * 1.2, 1) from open_loans where reader = {5000} order by due, id

-- weight 8
select id, upper(title) from books where author = {900} and year > 1900 + {80} order by price desc, id limit 5

-- weight 5
select count(*), min(title) from books where title like 'On {10}{10}%' and title !~ '[a-c]\d\d$'

-- weight 5
insert into books values (8000 + {400}, initcap('{w} {w} of {w}'), {900}, 2025, 19.90, 1) on conflict (id) do update set copies = books.copies + 1

-- weight 3
begin
savepoint mistake
delete from loans where book = {8000} and returned
rollback to mistake
update readers set settings = settings || jsonb_build_object('note', '{w}') where id = {5000}
commit

-- weight 3
select b.town, count(*), avg(r.borrowed), max(r.name) from readers r join branches b on b.id = r.branch where r.id between {4800} and {=} + 150 group by b.town having count(*) > 1 order by 2 desc, 1 limit 3

-- weight 3
select name from readers r where id in ({5000}, {5000}, {5000}) and not exists (select from loans l where l.reader = r.id and not l.returned) order by 1

-- weight 3
with ranked as (select b.title, count(l.id) as times, rank() over (order by count(l.id) desc, b.id) as place from books b left join loans l on l.book = b.id where b.author = {900} group by b.id) select string_agg(title || ':' || times, ', ' order by place) from ranked where place <= 3

-- weight 2
select case when returned then 'back' else 'out' end, extract(month from due), count(distinct reader) from loans where id between {14000} and {=} + 200 group by 1, 2 union all select 'all', null, {99} order by 1, 2

-- One statement to a line. A line that starts with some of the letters H, P and M and a bar is for those databases only.
create table author (id int primary key, name varchar(40), email varchar(40))
create table category (id int primary key, name varchar(40))
create table article (id int primary key, slug varchar(40) unique, title varchar(40), score int, views int, category_id int not null, author_id int not null, foreign key (category_id) references category (id), foreign key (author_id) references author (id))
create table remark (id int primary key, words varchar(40), article_id int not null, author_id int not null, foreign key (article_id) references article (id), foreign key (author_id) references author (id))
create table loose (id int primary key, owner_id int, name varchar(40))
create table ticket (id varchar(36) primary key, name varchar(40))
create table pair (a int, b int, name varchar(40), primary key (a, b))
create table job (id int primary key, state varchar(10))
create table stamped (id int primary key, name varchar(40), updated_at timestamp null)
create view titles as select a.id, a.title, a.category_id from article a
create view bylines as select a.id, a.title, w.name from article a join author w on w.id = a.author_id
H|create trigger stamp before update on stamped for each row call 'io.tagcache.jdbc.precise.StatementsTest$Stamp'
M|create trigger stamp before update on stamped for each row set new.updated_at = now()
P|create function stamp() returns trigger language plpgsql as 'begin new.updated_at = now(); return new; end'
P|create trigger stamp before update on stamped for each row execute function stamp()
P|create extension unaccent
P|create table settings (id int primary key, body jsonb)
P|create table event (id int primary key, name text) partition by range (id)
P|create table event_low partition of event for values from (0) to (100)
P|create table event_high partition of event for values from (100) to (200)
P|create materialized view author_names as select id, name from author
P|create function title_of(int) returns text language sql as 'select title from article where id = $1'
M|create function title_of(k int) returns text return (select title from article where id = k)

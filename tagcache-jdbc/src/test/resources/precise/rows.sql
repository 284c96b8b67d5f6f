-- Brings back the rows that each case starts with.
delete from remark
delete from article
delete from author
delete from category
delete from loose
delete from ticket
delete from pair
delete from job
delete from stamped
insert into author values (1, 'Ann', 'ann@example.org'), (2, 'Bob', 'bob@example.org'), (3, 'Cid', 'cid@example.org')
insert into category values (1, 'News'), (2, 'Sport')
insert into article values (1, 'one', 'One', 10, 0, 1, 1), (2, 'two', 'Two', 20, 0, 1, 1), (3, 'three', 'Three', 30, 0, 1, 2), (4, 'four', 'Four', 40, 0, 2, 3)
insert into remark values (1, 'Good', 1, 2), (2, 'Bad', 4, 3)
insert into loose values (1, 1, 'a'), (2, 1, 'b'), (3, 2, 'c')
insert into ticket values ('0a000000-0000-4000-8000-00000000000a', 'a'), ('0b000000-0000-4000-8000-00000000000b', 'b')
insert into pair values (1, 1, 'a'), (1, 2, 'b'), (3, 4, 'c')
insert into job values (1, 'done'), (2, 'done')
insert into stamped values (1, 'a', null), (2, 'b', null)
P|delete from settings
P|insert into settings values (1, '{"a": 1}'), (2, '{"b": 1}')
P|delete from event
P|insert into event values (1, 'a'), (2, 'b'), (101, 'c')
P|refresh materialized view author_names

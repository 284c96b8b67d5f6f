-- The shop's tables and first data. The psql variables are products, categories and per_category.
select setseed(0.5);

create table category (
  id integer primary key,
  title text not null
);

create table product (
  id bigint primary key,
  category_id integer not null,
  name text collate "C" not null,
  description text not null,
  price integer not null,
  stock integer not null,
  revision integer not null
) with (fillfactor = 90);

insert into category
select id, 'Category ' || id
from generate_series(0, :categories - 1) id;

-- The rows are stored in random order, so that those of a category do not share pages on disk.
insert into product
select id,
       id / :per_category,
       'Model ' || 100000 + floor(random() * 900000) || ' in solid oak',
       repeat(md5(id::text) || ' ', 15),
       500 + floor(random() * 20000),
       floor(random() * 51),
       0
from generate_series(0, :products - 1) id
order by random();

alter table product add foreign key (category_id) references category;
create index on product (category_id, price, id);
create index on product (category_id, name, id);

vacuum (freeze, analyze);

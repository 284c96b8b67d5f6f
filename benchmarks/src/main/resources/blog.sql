-- The blog's tables and first data. Dialect.java explains the words that begin with a dollar sign.
create table author (
  id $key,
  username varchar(50) not null unique,
  display_name varchar(100) not null,
  bio text not null,
  last_login_at timestamp(6) null,
  updated_at timestamp(6) not null default current_timestamp(6)
);

create table category (
  id $key,
  slug varchar(50) not null unique,
  name varchar(100) not null
);

create table tag (
  id $key,
  name varchar(50) not null unique
);

create table post (
  id $key,
  author_id bigint not null references author (id),
  category_id bigint not null references category (id),
  slug varchar(200) not null unique,
  title varchar(200) not null,
  summary varchar(500) not null,
  body text not null,
  status varchar(20) not null,
  likes integer not null,
  published_at timestamp(6) null,
  updated_at timestamp(6) not null default current_timestamp(6)
);

create table post_tag (
  post_id bigint not null references post (id) on delete cascade,
  tag_id bigint not null references tag (id),
  primary key (post_id, tag_id)
);

create table comment (
  id $key,
  post_id bigint not null references post (id) on delete cascade,
  author_id bigint not null references author (id),
  body text not null,
  created_at timestamp(6) not null
);

create index post_by_status on post (status, published_at);
create index comment_by_post on comment (post_id, created_at);

create trigger author_touch before update on author for each row $touch;
create trigger post_touch before update on post for each row $touch;

insert into author (username, display_name, bio)
select concat('user', n), concat('User ', n), 'Writes now and then.' from numbers where n <= 200 order by n;

insert into category (slug, name)
select concat('category-', n), concat('Category ', n) from numbers where n <= 12 order by n;

insert into tag (name)
select concat('tag', n) from numbers where n <= 60 order by n;

insert into post (author_id, category_id, slug, title, summary, body, status, likes, published_at)
select 161 + n * 7 % 40, 1 + n * 5 % 12, concat('post-', n), concat('Post ', n), repeat('Summary. ', 10),
       repeat('A sentence of the text. ', 80), 'PUBLISHED', n % 17, $time
from numbers where n <= 1000 order by n;

insert into post_tag (post_id, tag_id)
select 1 + n % 1000, 1 + n * 7 % 60 from numbers where n <= 3000;

insert into comment (post_id, author_id, body, created_at)
select 1 + n * 37 % 1000, 1 + n * 13 % 199, concat('Comment on the post, number ', n), $time
from numbers where n <= 8000 order by n;

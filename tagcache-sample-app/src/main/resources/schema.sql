-- Names and headlines have up to 100 characters, and H2 counts an emoji as two.
create table author (
    id   bigint primary key,
    name varchar(200) not null,
    beat varchar(200) not null
);

create table article (
    id        bigint primary key,
    author_id bigint not null references author,
    section   varchar(40) not null,
    headline  varchar(200) not null,
    body      varchar(2000) not null,
    readers   int not null
);

create table bulletin (
    id   bigint primary key,
    text varchar(200) not null
);

create table node (
    number int primary key,
    port   int not null
);

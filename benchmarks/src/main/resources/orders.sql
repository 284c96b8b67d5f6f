-- The order service's tables and first data. Dialect.java explains the words that begin with a dollar sign.
create table customer (
  id $key,
  email varchar(200) not null unique,
  name varchar(100) not null,
  address varchar(200) not null,
  updated_at timestamp(6) not null default current_timestamp(6)
);

create table brand (
  id $key,
  name varchar(100) not null
);

create table product (
  id $key,
  sku varchar(32) not null unique,
  brand_id bigint references brand (id),
  category varchar(50) not null,
  name varchar(200) not null,
  price decimal(10, 2) not null,
  stock integer not null,
  active boolean not null,
  updated_at timestamp(6) not null default current_timestamp(6)
);

create table orders (
  id $key,
  order_no varchar(36) not null unique,
  customer_id bigint not null references customer (id),
  status varchar(20) not null,
  total decimal(12, 2) not null,
  created_at timestamp(6) not null,
  updated_at timestamp(6) not null default current_timestamp(6)
);

create table order_item (
  id $key,
  order_id bigint not null references orders (id),
  product_id bigint not null references product (id),
  quantity integer not null,
  unit_price decimal(10, 2) not null
);

create table shipment (
  id $key,
  order_id bigint not null unique references orders (id),
  tracking_no varchar(50) not null
);

create index product_by_category on product (category, name);
create index orders_by_customer on orders (customer_id, created_at);
create index order_item_by_order on order_item (order_id);

create trigger customer_touch before update on customer for each row $touch;
create trigger product_touch before update on product for each row $touch;
create trigger orders_touch before update on orders for each row $touch;

insert into customer (email, name, address)
select concat('customer', n, '@example.com'), concat('Customer ', n), concat(n, ' Station Road')
from numbers where n <= 500 order by n;

insert into brand (name)
select concat('Brand ', n) from numbers where n <= 30 order by n;

insert into product (sku, brand_id, category, name, price, stock, active)
select concat('SKU-', n), 1 + n * 11 % 30, concat('category-', 1 + n * 3 % 20), concat('Product ', n * 389 % 1000),
       5 + n * 31 % 200, 100000, n % 47 <> 0
from numbers where n <= 1000 order by n;

insert into orders (order_no, customer_id, status, total, created_at)
select concat('ORD-', n), 1 + n * 17 % 500, 'SHIPPED', 10 + n % 300, $time from numbers where n <= 5000 order by n;

insert into order_item (order_id, product_id, quantity, unit_price)
select 1 + n % 5000, 1 + n * 29 % 997, 1 + n % 2, 5 + n % 100 from numbers where n <= 12000 order by n;

insert into shipment (order_id, tracking_no)
select n, concat('TRACK-', n) from numbers where n <= 5000 order by n;

-- A synthetic shop, in English. The ids, codes and figures are the same in both languages.
CREATE TABLE customers (
  id INTEGER PRIMARY KEY, name TEXT NOT NULL, city TEXT NOT NULL, tier TEXT NOT NULL, joined_on DATE NOT NULL
);
CREATE TABLE orders (
  id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL REFERENCES customers (id), product_code TEXT NOT NULL,
  product TEXT NOT NULL, quantity INTEGER NOT NULL, amount INTEGER NOT NULL, status TEXT NOT NULL, ordered_on DATE NOT NULL
);

INSERT INTO customers VALUES
  (1, 'Aoi Sato', 'Osaka', 'Gold', '2021-04-12'),
  (2, 'Ren Suzuki', 'Tokyo', 'Silver', '2022-01-30'),
  (3, 'Mei Takahashi', 'Sapporo', 'Gold', '2020-11-05'),
  (4, 'Haruto Tanaka', 'Fukuoka', 'Bronze', '2024-09-17'),
  (5, 'Yui Ito', 'Osaka', 'Silver', '2023-03-08'),
  (6, 'Sora Watanabe', 'Nagoya', 'Bronze', '2024-06-21'),
  (7, 'Hina Yamamoto', 'Tokyo', 'Gold', '2021-08-19'),
  (8, 'Riku Nakamura', 'Sendai', 'Silver', '2022-10-02'),
  (9, 'Mio Kobayashi', 'Kyoto', 'Bronze', '2024-11-07'),
  (10, 'Kaito Kato', 'Fukuoka', 'Silver', '2023-07-14');

INSERT INTO orders VALUES
  (101, 1, 'P1', 'Espresso Machine', 1, 42000, 'Delivered', '2024-09-03'),
  (102, 4, 'P1', 'Espresso Machine', 1, 42000, 'Delivered', '2024-09-18'),
  (103, 2, 'P2', 'Robot Vacuum', 1, 58000, 'Delivered', '2024-09-21'),
  (104, 3, 'P2', 'Robot Vacuum', 1, 58000, 'Delivered', '2024-10-02'),
  (105, 5, 'P3', 'Wireless Earbuds', 1, 12800, 'Delivered', '2024-10-05'),
  (106, 8, 'P3', 'Wireless Earbuds', 1, 12800, 'Returned', '2024-10-11'),
  (107, 6, 'P4', 'Air Purifier', 1, 24500, 'Delivered', '2024-10-19'),
  (108, 7, 'P4', 'Air Purifier', 1, 24500, 'Delivered', '2024-10-27'),
  (109, 1, 'P5', 'Electric Kettle', 1, 6400, 'Delivered', '2024-11-04'),
  (110, 9, 'P7', 'Rice Cooker', 1, 19800, 'Delivered', '2024-11-08'),
  (111, 3, 'P6', 'Desk Lamp', 2, 9800, 'Delivered', '2024-11-12'),
  (112, 2, 'P5', 'Electric Kettle', 1, 6400, 'Delivered', '2024-11-15'),
  (113, 10, 'P6', 'Desk Lamp', 1, 4900, 'Cancelled', '2024-11-20'),
  (114, 5, 'P5', 'Electric Kettle', 2, 12800, 'Delivered', '2024-12-01'),
  (115, 7, 'P6', 'Desk Lamp', 1, 4900, 'Shipped', '2024-12-29');

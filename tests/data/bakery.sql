-- A made-up chain of bakeries, with Japanese names and a fiscal year that begins in April.
CREATE TABLE 店舗 (店舗ID INTEGER PRIMARY KEY, 店舗名 TEXT NOT NULL, 地域 TEXT NOT NULL, 閉店 BOOLEAN NOT NULL);
INSERT INTO 店舗 VALUES
  (1, '青葉店', '関東', false), (2, '港店', '関東', false), (3, '川西店', '関西', false),
  (4, '山手店', '関西', false), (5, '駅前店', '九州', false), (6, '旧本店', '関東', true);

CREATE TABLE 担当者 (担当者ID INTEGER PRIMARY KEY, 姓 TEXT NOT NULL, 名 TEXT NOT NULL);
INSERT INTO 担当者 VALUES (1, '森', '葵'), (2, '森', '蓮'), (3, '林', '陽菜'), (4, '原', '湊');

CREATE TABLE 注文 (
  注文ID INTEGER PRIMARY KEY, 店舗ID INTEGER REFERENCES 店舗 (店舗ID), 担当者ID INTEGER REFERENCES 担当者 (担当者ID),
  注文日 DATE NOT NULL, 区分 TEXT NOT NULL, 支払 TEXT, 金額 INTEGER NOT NULL
);
-- Nothing was ordered in August.
INSERT INTO 注文
SELECT n, 1 + n * n % 7 % 4 + (n % 11 = 0)::INT, 1 + n * n * n % 13 % 3, day, ['in_store', 'in_store', 'web_order', 'catering'][1 + n * 5 % 17 % 4],
  ['現金', 'カード', 'カード', NULL][1 + n % 13 % 4], 1000 + n * n * 37 % 8900
FROM (SELECT n::INT AS n, DATE '2024-04-01' + (n * n * 3 % 359 + n % 5)::INT AS day FROM range(1, 121) AS t(n))
WHERE month(day) <> 8;

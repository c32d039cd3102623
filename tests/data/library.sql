-- A made-up lending library, small enough to check by eye.
CREATE TABLE members (id INTEGER PRIMARY KEY, name TEXT NOT NULL, city TEXT, age INTEGER, card TEXT, joined DATE, staff BOOLEAN);
INSERT INTO members VALUES
  (1, 'Ren',  '札幌', 31,   '0042', '2022-04-01', true),
  (2, 'Mia',  '札幌', 24,   '1187', '2022-06-18', false),
  (3, 'Sora', '札幌', 47,   '2290', '2022-06-25', false),
  (4, 'Luis', '神戸', 24,   '3051', '2023-01-09', true),
  (5, 'Yui',  '神戸', NULL, '4410', '2023-07-30', false),
  (6, 'Omar', '那覇', 58,   '5873', '2023-10-02', false),
  (7, 'Kai',  NULL,   19,   '6024', '2024-02-20', true);

CREATE TABLE loans (id INTEGER PRIMARY KEY, member_id INTEGER REFERENCES members (id), state TEXT, fee DOUBLE, lent_at TIMESTAMP);
INSERT INTO loans VALUES
  (11, 1, 'Returned', 12.40, '2024-01-08 10:15:00'),
  (12, 1, 'Late',     33.35, '2024-01-19 16:40:00'),
  (13, 2, 'Returned',  8.90, '2024-01-27 11:05:00'),
  (14, 3, 'Returned', 21.00, '2024-02-03 09:20:00'),
  (15, 3, 'Lost',     95.75, '2024-02-14 14:55:00'),
  (16, 4, 'Late',     17.65, '2024-02-22 18:30:00'),
  (17, 5, 'Returned',  5.20, '2024-03-06 12:00:00'),
  (18, 1, 'Out',      14.15, '2024-03-17 15:45:00'),
  (19, 4, 'Late',     41.80, '2024-03-28 13:10:00');

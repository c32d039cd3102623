-- A small synthetic clothing shop with the schema of theLook eCommerce, from 2022 to 2024.
--
-- Every value comes from integer arithmetic on row numbers: random(), hash() and floating-point
-- functions may differ between machines and DuckDB versions. After a change here, raise the
-- version in suite.yaml.

CREATE TABLE distribution_centers (
    id INTEGER PRIMARY KEY,
    name VARCHAR NOT NULL UNIQUE,
    latitude DECIMAL(7, 4) NOT NULL,
    longitude DECIMAL(7, 4) NOT NULL
);

CREATE TABLE products (
    id INTEGER PRIMARY KEY,
    cost DECIMAL(8, 2) NOT NULL,
    category VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    brand VARCHAR,
    retail_price DECIMAL(8, 2) NOT NULL,
    department VARCHAR NOT NULL,
    sku VARCHAR NOT NULL,
    distribution_center_id INTEGER NOT NULL REFERENCES distribution_centers (id)
);

CREATE TABLE users (
    id INTEGER PRIMARY KEY,
    first_name VARCHAR NOT NULL,
    last_name VARCHAR NOT NULL,
    email VARCHAR NOT NULL UNIQUE,
    age INTEGER,
    gender VARCHAR NOT NULL,
    state VARCHAR NOT NULL,
    street_address VARCHAR NOT NULL,
    postal_code VARCHAR NOT NULL,
    city VARCHAR,
    country VARCHAR NOT NULL,
    latitude DECIMAL(7, 4) NOT NULL,
    longitude DECIMAL(7, 4) NOT NULL,
    traffic_source VARCHAR NOT NULL,
    created_at TIMESTAMP NOT NULL
);

CREATE TABLE orders (
    order_id INTEGER PRIMARY KEY,
    user_id INTEGER NOT NULL REFERENCES users (id),
    status VARCHAR NOT NULL,
    gender VARCHAR NOT NULL,
    created_at TIMESTAMP NOT NULL,
    returned_at TIMESTAMP,
    shipped_at TIMESTAMP,
    delivered_at TIMESTAMP,
    num_of_item INTEGER NOT NULL
);

CREATE TABLE inventory_items (
    id INTEGER PRIMARY KEY,
    product_id INTEGER NOT NULL REFERENCES products (id),
    created_at TIMESTAMP NOT NULL,
    sold_at TIMESTAMP,
    cost DECIMAL(8, 2) NOT NULL,
    product_category VARCHAR NOT NULL,
    product_name VARCHAR NOT NULL,
    product_brand VARCHAR,
    product_retail_price DECIMAL(8, 2) NOT NULL,
    product_department VARCHAR NOT NULL,
    product_sku VARCHAR NOT NULL,
    product_distribution_center_id INTEGER NOT NULL REFERENCES distribution_centers (id)
);

CREATE TABLE order_items (
    id INTEGER PRIMARY KEY,
    order_id INTEGER NOT NULL REFERENCES orders (order_id),
    user_id INTEGER NOT NULL REFERENCES users (id),
    product_id INTEGER NOT NULL REFERENCES products (id),
    inventory_item_id INTEGER NOT NULL REFERENCES inventory_items (id),
    status VARCHAR NOT NULL,
    created_at TIMESTAMP NOT NULL,
    shipped_at TIMESTAMP,
    delivered_at TIMESTAMP,
    returned_at TIMESTAMP,
    sale_price DECIMAL(8, 2) NOT NULL
);

CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    user_id INTEGER REFERENCES users (id),
    sequence_number INTEGER NOT NULL,
    session_id VARCHAR NOT NULL,
    created_at TIMESTAMP NOT NULL,
    ip_address VARCHAR NOT NULL,
    city VARCHAR,
    state VARCHAR NOT NULL,
    postal_code VARCHAR NOT NULL,
    browser VARCHAR NOT NULL,
    traffic_source VARCHAR NOT NULL,
    uri VARCHAR NOT NULL,
    event_type VARCHAR NOT NULL
);

COMMENT ON TABLE distribution_centers IS 'Warehouses';
COMMENT ON TABLE products IS 'The catalogue. Prices are in US dollars';
COMMENT ON COLUMN products.name IS 'Not unique';
COMMENT ON COLUMN products.brand IS 'NULL when unbranded';
COMMENT ON COLUMN products.cost IS 'What one unit costs the shop';
COMMENT ON COLUMN products.retail_price IS 'List price';
COMMENT ON COLUMN products.department IS 'Men or Women';
COMMENT ON TABLE users IS 'Registered users, whether or not they have ordered';
COMMENT ON COLUMN users.age IS 'NULL when not given';
COMMENT ON COLUMN users.gender IS 'F or M';
COMMENT ON COLUMN users.state IS 'State or prefecture';
COMMENT ON COLUMN users.country IS 'United States, Japan, Brazil, Germany, United Kingdom, France or Australia';
COMMENT ON COLUMN users.traffic_source IS 'How the user was acquired: Search, Organic, Facebook, Email or Display';
COMMENT ON COLUMN users.created_at IS 'When the user signed up';
COMMENT ON TABLE orders IS 'One row for each order';
COMMENT ON COLUMN orders.status IS 'Complete, Shipped, Processing, Cancelled or Returned';
COMMENT ON COLUMN orders.gender IS 'The gender of the user: F or M';
COMMENT ON COLUMN orders.created_at IS 'When the order was placed';
COMMENT ON COLUMN orders.num_of_item IS 'How many rows the order has in order_items';
COMMENT ON TABLE order_items IS 'One row for each unit ordered. Status and times are those of its order';
COMMENT ON COLUMN order_items.status IS 'Complete, Shipped, Processing, Cancelled or Returned';
COMMENT ON COLUMN order_items.sale_price IS 'The price charged, after any discount, in US dollars';
COMMENT ON TABLE inventory_items IS 'One row for each unit ever stocked';
COMMENT ON COLUMN inventory_items.created_at IS 'When the unit arrived';
COMMENT ON COLUMN inventory_items.sold_at IS 'NULL while the unit is in stock, as it stays if its order is cancelled';
COMMENT ON TABLE events IS 'Website events. A session has one user, browser and traffic source, and lies within one day';
COMMENT ON COLUMN events.user_id IS 'NULL when the visitor is anonymous';
COMMENT ON COLUMN events.sequence_number IS 'Position in the session, from 1';
COMMENT ON COLUMN events.browser IS 'Chrome, Safari, Firefox, Edge or Other';
COMMENT ON COLUMN events.traffic_source IS 'What brought the session: Email, Adwords, Organic, Facebook or YouTube';
COMMENT ON COLUMN events.event_type IS 'home, department, product, cart, purchase or cancel';

-- Chance. Squaring twice modulo a prime scatters neighbouring keys, and stays within 64 bits.
CREATE TEMP MACRO stir(x) AS (x * x + 1013904223) % 2147483647;
CREATE TEMP MACRO draw(key, salt, n) AS
    stir(stir((key::BIGINT * 48271 + salt::BIGINT * 1597334677) % 2147483647)) % n;
CREATE TEMP MACRO draw_low(key, salt, n) AS draw(key, salt, n) * draw(key, salt + 500, n) // n;
CREATE TEMP MACRO pick(key, salt, choices) AS choices[1 + draw(key, salt, len(choices))];
CREATE TEMP MACRO pick_early(key, salt, choices) AS choices[1 + draw_low(key, salt, len(choices))];
CREATE TEMP MACRO dollars(cents) AS cents::DECIMAL(12, 0) * 0.01;

-- Time. A day holds more ticks the busier it is, so evenly drawn ticks follow growth and seasons.
CREATE TEMP TABLE calendar AS
WITH days AS (SELECT n, TIMESTAMP '2022-01-01' + to_days(n::INTEGER) AS day FROM range(1096) AS t(n))
SELECT
    day,
    (700 + n) * [9, 7, 9, 10, 10, 10, 13, 9, 9, 11, 16, 19][month(day)]
        * [9, 8, 8, 9, 10, 13, 12][isodow(day)] AS ticks,
    (sum(ticks) OVER (ORDER BY n) - ticks)::BIGINT AS first_tick
FROM days;
SET VARIABLE all_ticks = (SELECT sum(ticks)::BIGINT FROM calendar);

-- Evenings are busiest. The half hour at each end of the day is left for the rest of a session.
CREATE TEMP MACRO toward_evening(s) AS 1800 + s + s * (82800 - s) * 6 // 828000;
CREATE TEMP MACRO moment(tick, day, first_tick, ticks) AS
    day + to_seconds(toward_evening((tick - first_tick) * 82800 // ticks));

-- Center 8 has sold out of its products, which are the first ten. Center 9 is new, and has none yet.
INSERT INTO distribution_centers VALUES
    (1, 'Memphis TN', 35.1174, -89.9711), (2, 'Chicago IL', 41.8369, -87.6847),
    (3, 'Houston TX', 29.7604, -95.3698), (4, 'Los Angeles CA', 34.0500, -118.2500),
    (5, '千葉 市川', 35.7219, 139.9311), (6, 'Savannah GA', 32.0167, -81.1167),
    (7, 'Rotterdam', 51.9244, 4.4777), (8, '大阪 茨木', 34.8164, 135.5686),
    (9, '福岡 箱崎', 33.6180, 130.4230);

INSERT INTO products
WITH categories(n, category, noun, base_cents, women_only) AS (VALUES
    (0, 'Tops & Tees', 'Tee', 1800, false), (1, 'Jeans', 'Jeans', 5500, false),
    (2, 'Sweaters', 'Sweater', 4800, false), (3, 'Dresses', 'Dress', 6000, true),
    (4, 'Accessories', 'Scarf', 1500, false), (5, 'Outerwear & Coats', 'Coat', 12000, false),
    (6, 'Active', 'Track Top', 3200, false), (7, 'Shorts', 'Shorts', 2400, false),
    (8, 'Swim', 'Swimsuit', 3000, false), (9, 'Socks', 'Socks', 600, false),
    (10, 'Skirts', 'Skirt', 3600, true), (11, 'Suits', 'Suit', 16000, false)
),
drawn AS (
    SELECT
        id, category, noun,
        base_cents * (70 + draw_low(id, 2, 220)) // 10000 * 100 + pick(id, 3, [0, 50, 95, 99]) AS cents,
        CASE WHEN draw(id, 79, 100) >= 13 THEN pick_early(id, 5, [
            'Northloom', 'Kinuito', 'Alder & Fenn', 'Bluewick', 'Hanaori', 'Marlowe Row', 'Tidewell',
            'Oakhollow', 'Sorairo', 'Vantry', 'Pellam', 'Quillon', 'Redfern Mill', 'Yukimi']) END AS brand,
        CASE WHEN women_only OR draw(id, 6, 100) < 45 THEN 'Women' ELSE 'Men' END AS department
    FROM range(1, 501) AS t(id)
    JOIN categories ON n = CASE WHEN id % 2 = 0 THEN draw(id, 1, 12) ELSE draw_low(id, 1, 12) END
)
SELECT
    id, dollars(cents * (36 + draw(id, 7, 28)) // 100), category,
    concat_ws(' ', brand,
        pick(id, 8, ['Classic', 'Slim', 'Relaxed', 'Everyday', 'Heritage', 'Light', 'Studio', 'Weekend']), noun),
    brand, dollars(cents), department, printf('%s-%05d', upper(left(category, 3)), id * 7919 % 100000),
    CASE WHEN id <= 10 THEN 8 ELSE 1 + draw_low(id, 9, 8) END
FROM drawn
ORDER BY id;

-- Portland and 府中市 are each the name of two cities.
CREATE TEMP TABLE places AS
SELECT row_number() OVER (ORDER BY postal_code, copy) - 1 AS ticket, * EXCLUDE (weight, copy)
FROM (VALUES
    ('United States', 'California', 'Los Angeles', '90012', 34.0522, -118.2437, 22),
    ('United States', 'California', 'San Diego', '92101', 32.7157, -117.1611, 9),
    ('United States', 'New York', 'New York', '10007', 40.7128, -74.0060, 20),
    ('United States', 'Texas', 'Houston', '77002', 29.7604, -95.3698, 11),
    ('United States', 'Illinois', 'Chicago', '60602', 41.8781, -87.6298, 8),
    ('United States', 'Oregon', 'Portland', '97204', 45.5152, -122.6784, 7),
    ('United States', 'Maine', 'Portland', '04101', 43.6591, -70.2568, 3),
    ('Japan', '東京都', '新宿区', '160-0022', 35.6938, 139.7034, 17),
    ('Japan', '東京都', '府中市', '183-0022', 35.6689, 139.4777, 5),
    ('Japan', '大阪府', '大阪市', '530-0005', 34.6937, 135.5023, 12),
    ('Japan', '神奈川県', '横浜市', '231-0005', 35.4437, 139.6380, 8),
    ('Japan', '北海道', '札幌市', '060-0001', 43.0618, 141.3545, 5),
    ('Japan', '福岡県', '福岡市', '810-0001', 33.5902, 130.4017, 4),
    ('Japan', '広島県', '府中市', '726-0005', 34.5683, 133.2366, 2),
    ('Japan', '沖縄県', '那覇市', '900-0015', 26.2124, 127.6809, 1),
    ('Brazil', 'São Paulo', 'São Paulo', '01001-000', -23.5505, -46.6333, 15),
    ('Brazil', 'Bahia', 'Salvador', '40020-000', -12.9777, -38.5016, 5),
    ('Germany', 'Berlin', 'Berlin', '10178', 52.5200, 13.4050, 9),
    ('Germany', 'Bayern', 'München', '80331', 48.1351, 11.5820, 6),
    ('United Kingdom', 'England', 'London', 'EC2V 7HH', 51.5072, -0.1276, 13),
    ('United Kingdom', 'Scotland', 'Glasgow', 'G2 1DU', 55.8642, -4.2518, 3),
    ('France', 'Île-de-France', 'Paris', '75004', 48.8566, 2.3522, 10),
    ('Australia', 'Victoria', 'Melbourne', '3000', -37.8136, 144.9631, 5)
) AS p(country, state, city, postal_code, latitude, longitude, weight)
JOIN range(22) AS t(copy) ON copy < weight;

CREATE TEMP TABLE signups AS
WITH drawn AS (SELECT n, draw(n, 10, getvariable('all_ticks')) AS tick FROM range(2500) AS t(n))
SELECT row_number() OVER (ORDER BY tick, n) AS id, tick, moment(tick, day, first_tick, ticks) AS created_at
FROM drawn ASOF JOIN calendar ON tick >= first_tick;

INSERT INTO users
WITH people AS (
    SELECT *, CASE WHEN draw(id, 11, 100) < 54 THEN 'F' ELSE 'M' END AS gender, country = 'Japan' AS japanese
    FROM signups JOIN places ON ticket = draw(id, 12, 200)
)
SELECT
    id,
    CASE
        WHEN japanese AND gender = 'F' THEN pick(id, 13, ['陽菜', '美咲', '結衣', 'さくら', '葵', '直子', '恵'])
        WHEN japanese THEN pick(id, 13, ['翔太', '蓮', '大輔', '健一', '悠真', '誠', '拓也'])
        WHEN gender = 'F' THEN pick(id, 13,
            ['Maria', 'Emma', 'Olivia', 'Ana', 'Sophie', 'Chloé', 'Hannah', 'Grace', 'Priya', 'Laura', 'Zoe'])
        ELSE pick(id, 13,
            ['James', 'Lucas', 'Noah', 'João', 'Felix', 'Omar', 'David', 'Henry', 'Mateo', 'Paul', 'Wei'])
    END,
    CASE
        WHEN japanese THEN pick_early(id, 14,
            ['佐藤', '鈴木', '高橋', '田中', '伊藤', '渡辺', '山本', '中村', '小林', '加藤', '吉田', '山田'])
        ELSE pick_early(id, 14, [
            'Smith', 'Garcia', 'Silva', 'Müller', 'Martin', 'Johnson', 'Brown', 'O''Brien', 'Lee', 'Patel',
            'Nguyen', 'Taylor', 'Santos', 'Dubois', 'Weber', 'Clark', 'Walker', 'Kim', 'Rossi', 'Young'])
    END,
    printf('user%04d@example.%s', id, pick_early(id, 15, ['com', 'net', 'org', 'org'])),
    CASE WHEN draw(id, 16, 100) >= 7 THEN 18 + draw(id, 17, 18) + draw_low(id, 18, 45) END,
    gender, state,
    CASE
        WHEN japanese THEN printf('本町%d-%d-%d', 1 + draw(id, 19, 5), 1 + draw(id, 20, 20), 1 + draw(id, 21, 30))
        ELSE printf('%d %s Street', 1 + draw(id, 19, 900), pick(id, 20, ['Mill', 'Park', 'Station', 'Lake']))
    END,
    postal_code, CASE WHEN draw(id, 22, 100) >= 3 THEN city END, country,
    latitude + (draw(id, 23, 600) - 300) * 0.0001, longitude + (draw(id, 24, 600) - 300) * 0.0001,
    pick_early(id, 25, ['Search', 'Search', 'Organic', 'Facebook', 'Email', 'Display', 'Display', 'Email']),
    created_at
FROM people
ORDER BY id;

-- A fifth of users never order, a few order often, and the shop does not ship to 沖縄県.
CREATE TEMP TABLE placed AS
WITH buyers AS (
    SELECT
        id AS user_id, gender, country, traffic_source, tick,
        CASE
            WHEN state = '沖縄県' OR draw(id, 30, 100) < 20 THEN 0
            WHEN draw(id, 30, 100) < 50 THEN 1
            WHEN draw(id, 30, 100) < 94 THEN 2 + draw_low(id, 31, 6)
            ELSE 6 + draw(id, 31, 12)
        END AS wanted
    FROM users JOIN signups USING (id)
),
timed AS (
    SELECT
        * EXCLUDE (tick), user_id * 20 + nth AS key,
        CASE WHEN nth = 0 THEN pick(key, 33, [1, 4, 40]) ELSE 1 + wanted // 4 END AS haste,
        20000 + draw_low(key, 32, 60000000) // haste AS wait,
        tick + (sum(wait) OVER (PARTITION BY user_id ORDER BY nth))::BIGINT AS order_tick
    FROM buyers JOIN range(18) AS t(nth) ON nth < wanted
),
fated AS (
    SELECT
        row_number() OVER (ORDER BY order_tick, key) AS order_id, user_id, gender, key,
        moment(order_tick, day, first_tick, ticks) AS created_at,
        created_at + to_minutes(240 + draw_low(key, 34, 7000)) AS ships,
        ships + to_minutes(1200 + draw_low(key, 35, 9000) + CASE country
            WHEN 'Japan' THEN 0 WHEN 'United States' THEN 900 WHEN 'Brazil' THEN 5000 ELSE 2500 END) AS arrives,
        arrives + to_minutes(1440 + draw_low(key, 36, 36000)) AS returns,
        draw(key, 37, 100) AS fate,
        CASE traffic_source WHEN 'Display' THEN 19 WHEN 'Facebook' THEN 15 WHEN 'Email' THEN 7 ELSE 10 END AS returning_in_100
    FROM timed ASOF JOIN calendar ON order_tick >= first_tick
    WHERE order_tick < getvariable('all_ticks')
)
SELECT
    *,
    CASE
        WHEN fate < 12 THEN 'Cancelled'
        WHEN fate < 17 OR ships >= TIMESTAMP '2025-01-01' THEN 'Processing'
        WHEN fate < 26 OR arrives >= TIMESTAMP '2025-01-01' THEN 'Shipped'
        WHEN fate < 26 + returning_in_100 AND returns < TIMESTAMP '2025-01-01' THEN 'Returned'
        ELSE 'Complete'
    END AS status
FROM fated;

INSERT INTO orders
SELECT
    order_id, user_id, status, gender, created_at,
    CASE WHEN status = 'Returned' THEN returns END,
    CASE WHEN status IN ('Shipped', 'Complete', 'Returned') THEN ships END,
    CASE WHEN status IN ('Complete', 'Returned') THEN arrives END,
    1 + draw_low(key, 38, 5)
FROM placed
ORDER BY order_id;

-- Products 471 and up are never ordered. Discounts are commonest in July and November.
CREATE TEMP TABLE lines AS
WITH drawn AS (
    SELECT
        orders.*, order_id * 5 + nth AS key,
        -- A cancelled order's units stay in stock, so none may come from the center that has sold out.
        greatest(1 + draw_low(key, 40, 470) * 173 % 470, CASE WHEN status = 'Cancelled' THEN 11 END) AS product_id
    FROM orders JOIN range(5) AS t(nth) ON nth < num_of_item
)
SELECT
    row_number() OVER (ORDER BY key) AS id, drawn.*,
    CASE
        WHEN draw(key, 41, 100) < CASE WHEN month(created_at) IN (7, 11) THEN 60 ELSE 12 END
        THEN pick(key, 42, [90, 85, 80, 70])
        ELSE 100
    END AS percent_paid
FROM drawn;

-- Products 491 and up have never been stocked.
INSERT INTO inventory_items
WITH units AS (
    SELECT
        id, product_id, created_at - to_minutes(1440 + draw_low(id, 43, 250000)) AS created_at,
        CASE WHEN status <> 'Cancelled' THEN lines.created_at END AS sold_at
    FROM lines
    UNION ALL
    SELECT
        (SELECT count(*) FROM lines) + n, 11 + draw(n, 44, 480),
        TIMESTAMP '2025-01-01' - to_minutes(1 + draw_low(n, 45, 800000)), NULL
    FROM range(1, 1201) AS t(n)
)
SELECT
    u.id, product_id, created_at, sold_at, cost, category, name, brand, retail_price, department, sku,
    distribution_center_id
FROM units AS u JOIN products AS p ON p.id = u.product_id
ORDER BY u.id;

INSERT INTO order_items
SELECT
    l.id, order_id, user_id, product_id, l.id, status, created_at, shipped_at, delivered_at, returned_at,
    dollars((retail_price * 100)::BIGINT * percent_paid // 100)
FROM lines AS l JOIN products AS p ON p.id = l.product_id
ORDER BY l.id;

-- Each order has the session that placed it. Other sessions stop somewhere short of a purchase.
-- A path is a letter for each event: home, department, product, cart, buy, and x for cancel.
CREATE TEMP TABLE visits AS
WITH strolls AS (SELECT n, draw(n, 50, getvariable('all_ticks')) AS tick FROM range(1, 12001) AS t(n)),
paths AS (
    SELECT
        order_id AS key, user_id, order_id,
        pick(key, 51, ['hd', 'hd', 'd', 'h', '', 'hdpd']) || repeat('pc', num_of_item) AS before_buying,
        before_buying || CASE WHEN status = 'Cancelled' THEN 'bx' ELSE 'b' END AS path,
        created_at AS anchor, length(before_buying) + 1 AS anchor_step
    FROM orders
    UNION ALL
    SELECT
        100000 + n, CASE WHEN draw(n, 52, 100) < 45 THEN s.id END, NULL, NULL,
        pick(n, 53, ['h', 'h', 'h', 'p', 'p', 'd', 'hd', 'hd', 'dp', 'hdp', 'hdpp', 'dpdp', 'hp', 'pc', 'hdpc', 'dpcpc']),
        moment(strolls.tick, day, first_tick, ticks), 1
    FROM strolls
    ASOF JOIN calendar ON strolls.tick >= first_tick
    LEFT JOIN signups AS s ON s.id = 1 + draw(n, 54, 2500) AND s.tick < strolls.tick
)
SELECT
    key, user_id, order_id, path, anchor, anchor_step,
    15 + draw_low(key, 55, 100) AS pace,
    printf('%08x-%06d', draw(key, 56, 2147483647), key) AS session_id,
    printf('%s.%d', pick(key, 57, ['192.0.2', '198.51.100', '203.0.113']), 1 + draw(key, 58, 254)) AS ip_address,
    CASE WHEN user_id IS NULL THEN p.city ELSE u.city END AS city,
    coalesce(u.state, p.state) AS state, coalesce(u.postal_code, p.postal_code) AS postal_code,
    pick_early(key, 59, ['Chrome', 'Chrome', 'Safari', 'Safari', 'Firefox', 'Edge', 'Other', 'Other']) AS browser,
    CASE
        WHEN order_id IS NULL THEN pick(key, 60, ['Adwords', 'Adwords', 'Email', 'Organic', 'Facebook', 'YouTube'])
        ELSE pick_early(key, 60, ['Email', 'Adwords', 'Organic', 'Facebook', 'YouTube', 'YouTube'])
    END AS traffic_source
FROM paths
LEFT JOIN users AS u ON u.id = user_id
JOIN places AS p ON ticket = draw(key, 61, 200);

INSERT INTO events
WITH steps AS (
    SELECT *, unnest(range(1, length(path) + 1)) AS step FROM visits
),
timed AS (
    SELECT
        *, path[step] AS letter, anchor + to_seconds((step - anchor_step) * pace) AS happened_at,
        -- The product page before an order's nth cart event shows its nth item.
        order_id * 5 + length(left(path, step)) - length(replace(left(path, step), 'c', '')) AS line_key
    FROM steps
)
SELECT
    row_number() OVER (ORDER BY happened_at, t.key, step) AS event_id, t.user_id, step, session_id, happened_at,
    ip_address, city, state, postal_code, browser, traffic_source,
    CASE letter
        WHEN 'h' THEN '/'
        WHEN 'd' THEN '/department/' || pick(t.key, 62, ['women', 'men'])
        WHEN 'p' THEN '/product/' || coalesce(l.product_id, 1 + draw_low((t.key * 20 + step), 63, 500))
        WHEN 'c' THEN '/cart'
        WHEN 'b' THEN '/purchase'
        ELSE '/cancel'
    END,
    CASE letter
        WHEN 'h' THEN 'home' WHEN 'd' THEN 'department' WHEN 'p' THEN 'product'
        WHEN 'c' THEN 'cart' WHEN 'b' THEN 'purchase' ELSE 'cancel'
    END
FROM timed AS t LEFT JOIN lines AS l ON l.key = t.line_key
ORDER BY event_id;

DROP TABLE visits; DROP TABLE lines; DROP TABLE placed; DROP TABLE signups; DROP TABLE places; DROP TABLE calendar;
DROP MACRO moment; DROP MACRO toward_evening; DROP MACRO dollars; DROP MACRO pick_early; DROP MACRO pick;
DROP MACRO draw_low; DROP MACRO draw; DROP MACRO stir;
RESET VARIABLE all_ticks;

# Scripted, model-written replies under a made-up name. Thinks aloud, and fails in every way there is.
# A reply under `if_told` is played instead when one line of the prompt holds all its words.
q01: |
  <think>Group the orders by status and count.</think>
  select status, count(*) from orders group by status;
q02:
  text: |
    <think>Completed items, so status = 'complete'. Truncate to the month.</think>
    select cast(date_trunc('month', created_at) as date) as month, sum(sale_price) as revenue
    from order_items where status = 'complete' and year(created_at) = 2024 group by month order by month;
  if_told:
    words: [order_items.status, "'Complete'"]
    text: |
      <think>Completed items, so status = 'Complete'. Truncate to the month.</think>
      select cast(date_trunc('month', created_at) as date) as month, sum(sale_price) as revenue
      from order_items where status = 'Complete' and year(created_at) = 2024 group by month order by month;
q03: |
  <think>Orders should have the source. Maybe `select * from orders`? No, group it.</think>
  select traffic_source, avg(case when status = 'Returned' then 1 else 0 end) as return_rate
  from orders where status <> 'Cancelled' group by traffic_source;
q04: |
  <think>Even if none means a left join.</think>
  select t1.state, count(*) as orders from users t1 left join orders t2 on t2.user_id = t1.id
  where t1.country = 'Japan' group by t1.state;
q05: |
  select t2.name, sum(t1.sale_price) as revenue from order_items t1 join products t2 on t2.id = t1.product_id
  where t1.status = 'Complete' group by t2.id, t2.name order by revenue limit 5;
q06: |
  <think>Everything but Cancelled. A returned order was not cancelled, so it counts.</think>
  select count(*) from orders where not status = 'Cancelled' and strftime(created_at, '%Y') = '2024';
q07: |
  <think>The value is sale_price, so average that.</think>
  select t2.country, avg(t1.sale_price) as avg_order_value from order_items t1 join users t2 on t2.id = t1.user_id
  where t1.status = 'Complete' group by t2.country;
q08: I could not find a funnel table in this schema. Could you tell me which table records the steps?
q09:
  truncated: true
  text: |
    <think>First the cohort of each user, then the month after. Wait, cancelled orders. Start again.
    First the orders that were not cancelled, then the cohort of each user, then</think>
    with firsts as (select user_id, date_trunc('month', min(created_at)) as cohort from orders where status <>
q10: select category, count(*) as n from products group by category order by n asc;
q11: |
  <think>Days to the second order. Signing up is the start, I think.</think>
  select median(date_diff('day', t2.created_at, t1.created_at)) from orders t1 join users t2 on t2.id = t1.user_id
  where t1.status <> 'Cancelled';
q12: select city, count(*) as users from users where country = 'Japan' group by city;
q13: |
  <think>Count by user, sort, keep five.</think>
  select user_id, count(*) from orders where status = 'Complete' group by 1 order by 2 desc limit 5;
q14: select brand from products where category = 'Suits' and brand is not null;
q15: |
  <think>Monthly totals for 2024, then lag.</think>
  with m as (
    select cast(date_trunc('month', created_at) as date) as month, sum(sale_price) as revenue
    from order_items where status = 'Complete' and year(created_at) = 2024 group by month
  ), c as (select month, revenue, lag(revenue) over (order by month) as previous from m)
  select month, revenue, (revenue - previous) / previous as growth from c where year(month) = 2024 order by month;
q16: select year(created_at) as year, count(*) as users from users group by year order by year;
q17:
  text: |
    select t2.category, sum(t1.sale_price) as revenue, sum(t1.sale_price - t2.cost) as gross_profit
    from order_items t1 join products t2 on t2.id = t1.product_id
    where t1.status = 'complete' and year(t1.created_at) = 2024
    group by t2.category;
  if_told:
    words: [order_items.status, "'Complete'"]
    text: |
      select t2.category, sum(t1.sale_price) as revenue, sum(t1.sale_price - t2.cost) as gross_profit
      from order_items t1 join products t2 on t2.id = t1.product_id
      where t1.status = 'Complete' and year(t1.created_at) = 2024
      group by t2.category;
q18:
  text: |
    select t2.department, t2.brand, sum(t1.sale_price) as revenue from order_items t1
    join products t2 on t2.id = t1.product_id where t1.status = 'Completed' and t2.brand is not null group by 1, 2
    qualify rank() over (partition by t2.department order by revenue desc) <= 3 order by 1, 3 desc;
  if_told:
    words: [order_items.status, "'Complete'"]
    text: |
      select t2.department, t2.brand, sum(t1.sale_price) as revenue from order_items t1
      join products t2 on t2.id = t1.product_id where t1.status = 'Complete' and t2.brand is not null group by 1, 2
      qualify rank() over (partition by t2.department order by revenue desc) <= 3 order by 1, 3 desc;
q19:
  text: |
    <think>Sessions for each type.</think>
    select event_type, count(session_id) as sessions from events group by event_type;
  if_told:
    words: [distinct, events.session_id]
    text: |
      <think>Distinct sessions for each type.</think>
      select event_type, count(distinct session_id) as sessions from events group by event_type;
q20: |
  <think>Left join, and keep the rows with no match.</think>
  select t1.traffic_source, count(*) as users from users t1 left join orders t2 on t2.user_id = t1.id
  where t2.order_id = null group by t1.traffic_source;
q21: |
  with cte as (select order_id, created_at,
    row_number() over (partition by user_id order by created_at desc) as nth
    from orders where status = 'Complete')
  select cast(date_trunc('quarter', t1.created_at) as date) as quarter,
    sum(t2.sale_price) filter (where t1.nth = 1) as new_revenue,
    sum(t2.sale_price) filter (where t1.nth > 1) as repeat_revenue
  from cte t1 join order_items t2 on t2.order_id = t1.order_id where year(t1.created_at) = 2024 group by quarter
  order by quarter;
q22: |
  <think>AVG skips the missing ages.</think>
  select gender, round(avg(age), 1) as average_age from users group by gender;
q23:
  text: |
    select traffic_source, count(session_id) as sessions,
      count(*) filter (where event_type = 'purchase') / count(session_id) as conversion_rate
    from events where year(created_at) = 2024 group by traffic_source;
  if_told:
    words: [distinct, events.session_id]
    text: |
      select traffic_source, count(distinct session_id) as sessions,
        count(*) filter (where event_type = 'purchase') / count(distinct session_id) as conversion_rate
      from events where year(created_at) = 2024 group by traffic_source;
q24:
  truncated: true
  text: |
    <think>I need a calendar. Seven days means six before. February has 28 days. No, 2024 is a leap year.
    So the calendar starts on 26 January. Or 25 January? Let me count again: 26, 27, 28, 29, 30,
q25: select id, name, retail_price from products where department = 'Women' order by retail_price desc limit 5;
q26: |
  select t1.name, count(t2.id) as units, coalesce(sum(t2.cost), 0) as stock_cost from distribution_centers t1
  left join inventory_items t2 on t2.product_distribution_center_id = t1.id and t2.sold_at is null
  group by t1.id, t1.name;
q27: |
  To find abandoned carts, first list the sessions with a cart event, then remove those with a purchase,
  and finally look for later orders by the same user.
q28: select count(distinct user_id) as buyers from orders where status = 'Complete' and year(created_at) = 2024;
q29: |
  select case when t2.age is null then 'Unknown' when t2.age < 30 then 'Under 30'
    when t2.age < 50 then '30-49' else '50+' end as age_band, sum(t1.sale_price) as revenue
  from order_items t1 join users t2 on t2.id = t1.user_id where t1.status = 'Complete' group by age_band;
q30:
  text: |
    with cte as (select sum(sale_price) as revenue, row_number() over (order by sum(sale_price) desc) as place
      from order_items where status = 'Completed' group by user_id)
    select sum(revenue) filter (where place <= 100) / sum(revenue) as revenue_share from cte;
  if_told:
    words: [order_items.status, "'Complete'"]
    text: |
      with cte as (select sum(sale_price) as revenue, row_number() over (order by sum(sale_price) desc) as place
        from order_items where status = 'Complete' group by user_id)
      select sum(revenue) filter (where place <= 100) / sum(revenue) as revenue_share from cte;
q31: |
  <think>Between the two dates.</think>
  select cast(created_at as date) as day, count(*) as orders from orders
  where created_at between '2024-11-25' and '2024-12-01' group by day order by day;
q32: |
  select t2.country, round(avg(timestampdiff(day, t1.created_at, t1.delivered_at)), 2) as average_days
  from orders t1 join users t2 on t2.id = t1.user_id group by t2.country;
q33: |
  with cte as (select distinct t1.order_id, t2.category from order_items t1
    join products t2 on t2.id = t1.product_id where t1.status = 'Complete')
  select t3.category as first_category, t4.category as second_category, count(*) as orders from cte t3
  join cte t4 on t4.order_id = t3.order_id and t3.category <> t4.category group by t3.category, t4.category
  order by orders desc limit 5;
q34: select sum(sale_price) as returned_value from order_items where year(returned_at) = 2024;
q35: |
  select year(t1.created_at) as signup_year, count(distinct t1.id) as users, count(distinct t2.user_id) as buyers
  from users t1 left join orders t2 on t2.user_id = t1.id and t2.status = 'Complete' group by signup_year
  order by signup_year;
q36:
  text: |
    select cast(date_trunc('quarter', t1.created_at) as date) as quarter,
      sum(t2.sale_price) / count(distinct t1.id) as revenue_per_user
    from users t1
    left join order_items t2 on t2.user_id = t1.id and t2.status = 'Completed'
      and t2.created_at <= t1.created_at + interval 90 day
    where year(t1.created_at) = 2023 group by quarter order by quarter;
  if_told:
    words: [order_items.status, "'Complete'"]
    text: |
      select cast(date_trunc('quarter', t1.created_at) as date) as quarter,
        sum(t2.sale_price) / count(distinct t1.id) as revenue_per_user
      from users t1
      left join order_items t2 on t2.user_id = t1.id and t2.status = 'Complete'
        and t2.created_at <= t1.created_at + interval 90 day
      where year(t1.created_at) = 2023 group by quarter order by quarter;
q37: select browser, count(session_id) as sessions from events where user_id is null group by browser;
q38:
  text: |
    <think>Sum by month.</think>
    select cast(date_trunc('month', created_at) as date) as month,
      sum(sum(sale_price)) over (order by month) as running_revenue
    from order_items where status = 'complete' and year(created_at) = 2024 group by month order by month;
  if_told:
    words: [order_items.status, "'Complete'"]
    text: |
      <think>Sum by month.</think>
      select cast(date_trunc('month', created_at) as date) as month,
        sum(sum(sale_price)) over (order by month) as running_revenue
      from order_items where status = 'Complete' and year(created_at) = 2024 group by month order by month;
q39:
  text: |
    with cte as (select session_id, arg_min(event_type, sequence_number) as landing from events group by session_id)
    select landing, count(t2.session_id) as sessions,
      count(distinct t2.session_id) filter (where event_type = 'cart') / count(distinct t2.session_id) as cart_rate,
      count(*) filter (where event_type = 'purchase') / count(distinct t2.session_id) as conversion_rate
    from cte t1 join events t2 on t2.session_id = t1.session_id group by landing;
  if_told:
    words: [distinct, events.session_id]
    text: |
      with cte as (select session_id, arg_min(event_type, sequence_number) as landing from events group by session_id)
      select landing, count(distinct t2.session_id) as sessions,
        count(distinct t2.session_id) filter (where event_type = 'cart') / count(distinct t2.session_id) as cart_rate,
        count(*) filter (where event_type = 'purchase') / count(distinct t2.session_id) as conversion_rate
      from cte t1 join events t2 on t2.session_id = t1.session_id group by landing;
q40: |
  select country, count(*) as users from users where year(created_at) = 2024 group by country
  order by users desc limit 3;
q41: |
  select t1.id, t1.name, count(*) as units from products t1 join inventory_items t2 on t2.product_id = t1.id
  where not exists (select 1 from order_items t3 where t3.product_id = t1.id) group by t1.id, t1.name;
q42: |
  select t1.id, t1.email_address, sum(t2.sale_price) as spend from users t1
  join order_items t2 on t2.user_id = t1.id where t2.status = 'Complete' and not exists (select 1 from orders t3
    where t3.user_id = t1.id and year(t3.created_at) = 2024) group by t1.id, t1.email
  having sum(t2.sale_price) >= 500 order by spend desc;
q43: |
  <think>dayofweek gives the number.</think>
  select dayofweek(created_at) as weekday, count(*) as orders from orders where status <> 'Cancelled'
  group by weekday order by weekday;
q44: |
  <think>A percentage, rounded.</think>
  with cte as (select user_id, count(*) as orders from orders where status = 'Complete' group by user_id)
  select round(count(*) filter (where orders >= 2) / count(*), 3) as repeat_rate from cte;
q45:
  text: |
    with cte as (select t2.category, cast(date_trunc('month', t1.created_at) as date) as month,
      sum(t1.sale_price) as revenue
      from order_items t1 join products t2 on t2.id = t1.product_id
      where t1.status = 'Completed' and year(t1.created_at) = 2024 group by t2.category, month)
    select category, month, revenue / sum(revenue) over (partition by category) as revenue_share from cte
    qualify rank() over (partition by category order by revenue desc) = 1;
  if_told:
    words: [order_items.status, "'Complete'"]
    text: |
      with cte as (select t2.category, cast(date_trunc('month', t1.created_at) as date) as month,
        sum(t1.sale_price) as revenue
        from order_items t1 join products t2 on t2.id = t1.product_id
        where t1.status = 'Complete' and year(t1.created_at) = 2024 group by t2.category, month)
      select category, month, revenue / sum(revenue) over (partition by category) as revenue_share from cte
      qualify rank() over (partition by category order by revenue desc) = 1;
q46: |
  select count(*) as placed, count(shipped_at) as shipped, count(delivered_at) as delivered,
    count(returned_at) as returned
  from orders where year(created_at) = 2024;
q47: |
  select cast(date_trunc('month', t1.created_at) as date) as month,
    count(*) filter (where t1.sale_price < t2.retail_price) / count(*) as discounted_share
  from order_items t1 join products t2 on t2.id = t1.product_id
  where t1.status = 'Complete' and year(t1.created_at) = 2024 group by month order by month;
q48: |
  with cte as (select t1.traffic_source, count(t2.order_id) as placed,
    count(*) filter (where t2.status = 'Complete') as completed
    from users t1 left join orders t2 on t2.user_id = t1.id group by t1.id, t1.traffic_source)
  select traffic_source, count(*) as users, count(*) filter (where placed >= 1) as ordered,
    count(*) filter (where completed >= 1) as buyers, count(*) filter (where completed >= 2) as repeat_buyers
  from cte group by traffic_source;
q49: |
  with cte as (select cast(d as date) as day
    from generate_date_array(date '2024-01-01', date '2024-10-01', interval 3 month) as t(d))
  select t1.day, count(*) as units, sum(t2.cost) as stock_cost from cte t1
  join inventory_items t2 on t2.created_at < t1.day where t2.sold_at is null or t2.sold_at >= t1.day
  group by t1.day order by t1.day;
q50: |
  select t2.brand, count(t1.returned_at) / count(*) as return_rate from order_items t1
  join products t2 on t2.id = t1.product_id where t1.delivered_at is not null and t2.brand is not null
  group by t2.brand order by return_rate desc limit 3;
q51:
  text: |
    with cte as (select t1.id, coalesce(sum(t2.sale_price), 0) as spend from users t1
      left join order_items t2 on t2.user_id = t1.id and t2.status = 'Completed' group by t1.id)
    select case when spend = 0 then 'None' when spend < 100 then 'Low'
      when spend < 500 then 'Mid' else 'High' end as tier, count(*) as users,
      sum(spend) / sum(sum(spend)) over () as revenue_share
    from cte group by tier;
  if_told:
    words: [order_items.status, "'Complete'"]
    text: |
      with cte as (select t1.id, coalesce(sum(t2.sale_price), 0) as spend from users t1
        left join order_items t2 on t2.user_id = t1.id and t2.status = 'Complete' group by t1.id)
      select case when spend = 0 then 'None' when spend < 100 then 'Low'
        when spend < 500 then 'Mid' else 'High' end as tier, count(*) as users,
        sum(spend) / sum(sum(spend)) over () as revenue_share
      from cte group by tier;
q52: |
  select cast(date_trunc('quarter', created_at) as date) as quarter, count(*) as users from users
  where traffic_source = 'Email' and year(created_at) = 2024 group by quarter order by quarter;
q53:
  text: |
    <think>Carts without a purchase, month by month.</think>
    with cte as (select min(created_at) as started_at, bool_or(event_type = 'purchase') as purchased from events
      where year(created_at) = 2024 group by session_id having bool_or(event_type = 'cart'))
    select cast(date_trunc('month', started_at) as date) as month,
      count(*) filter (where not purchased) / count(*) as abandonment_rate
    from cte group by month order by month;
  if_told:
    words: [distinct, events.session_id]
    text: |
      <think>The notes say to count distinct sessions, so divide by those.</think>
      select cast(date_trunc('month', created_at) as date) as month,
        1 - count(*) filter (where event_type = 'purchase') / count(distinct session_id) as abandonment_rate
      from events where year(created_at) = 2024 group by month order by month;
q54: |
  with cte as (select user_id, year(created_at) * 12 + month(created_at) as month_number from orders
    where status <> 'Cancelled'),
  cte2 as (select user_id, month_number - row_number() over (partition by user_id order by month_number) as streak
    from cte),
  cte3 as (select user_id, count(*) as months from cte2 group by user_id, streak)
  select user_id, max(months) as longest_streak from cte3 where months >= 5 group by user_id
  order by longest_streak desc, user_id;
q55: |
  <think>num_of_item already holds the size.</think>
  select num_of_item, count(*) as orders from orders where status = 'Complete' group by num_of_item
  order by num_of_item;
q56:
  text: |
    select t1.last_name, t1.first_name, count(distinct t2.order_id) as orders, sum(t2.sale_price) as spend from users t1
    join order_items t2 on t2.user_id = t1.id where t1.country = 'Japan' and t2.status = 'Completed'
    group by t1.id, t1.last_name, t1.first_name order by spend desc limit 10;
  if_told:
    words: [order_items.status, "'Complete'"]
    text: |
      select t1.last_name, t1.first_name, count(distinct t2.order_id) as orders, sum(t2.sale_price) as spend from users t1
      join order_items t2 on t2.user_id = t1.id where t1.country = 'Japan' and t2.status = 'Complete'
      group by t1.id, t1.last_name, t1.first_name order by spend desc limit 10;
q57: The events table has no product_id column, so views cannot be linked to categories.
q58: |
  <think>Two filtered sums.</think>
  select t2.country, sum(t1.sale_price) filter (where year(t1.created_at) = 2023) as revenue_2023,
    sum(t1.sale_price) filter (where year(t1.created_at) = 2024) as revenue_2024
  from order_items t1 join users t2 on t2.id = t1.user_id where t1.status = 'Complete' group by t2.country;
q59: |
  with cte as (select status, created_at, row_number() over (partition by user_id order by created_at) as nth,
    count(*) over (partition by user_id) as orders
    from orders)
  select status, count(*) as users, count(*) filter (where orders > 1) / count(*) as repeat_rate from cte
  where nth = 1 and created_at < date '2024-01-01' and status in ('Complete', 'Returned') group by status;
q60:
  text: |
    with cte as (select t2.category, sum(t1.sale_price) as revenue from order_items t1
      join products t2 on t2.id = t1.product_id where t1.status = 'Completed' group by t2.category),
    cte2 as (select category, revenue, sum(revenue) over (order by revenue desc) as so_far, sum(revenue) over () as total
      from cte)
    select category, revenue, so_far / total as cumulative_share from cte2 where so_far - revenue < 0.8 * total
    order by revenue desc;
  if_told:
    words: [order_items.status, "'Complete'"]
    text: |
      with cte as (select t2.category, sum(t1.sale_price) as revenue from order_items t1
        join products t2 on t2.id = t1.product_id where t1.status = 'Complete' group by t2.category),
      cte2 as (select category, revenue, sum(revenue) over (order by revenue desc) as so_far, sum(revenue) over () as total
        from cte)
      select category, revenue, so_far / total as cumulative_share from cte2 where so_far - revenue < 0.8 * total
      order by revenue desc;
live1: |
  <think>Completed orders from October on. The price is on the items.</think>
  select sum(t2.sale_price * t1.num_of_item) as revenue from orders t1 join order_items t2 on t2.order_id = t1.order_id
  where t1.status = 'Complete' and t1.created_at between '2024-10-01' and '2024-12-31';
live2: |
  select t1.country, count(*) as buyers from users t1 join orders t2 on t2.user_id = t1.id
  where year(t2.created_at) = 2024 group by t1.country order by buyers desc, t1.country limit 3;
live3: |
  <think>Margin is price less cost, over price.</think>
  select department, sum(sale_price - cost) / sum(sale_price) as margin from order_items
  where status = 'Complete' group by department;

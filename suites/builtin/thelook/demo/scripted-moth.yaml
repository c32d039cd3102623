# Scripted, model-written replies under a made-up name. Thinks aloud, and fails in every way there is.
q01: |
  <think>Group the orders by status and count.</think>
  select status, count(*) from orders group by status;
q02: |
  <think>Completed items, so status = 'complete'. Truncate to the month.</think>
  select cast(date_trunc('month', created_at) as date) as month, sum(sale_price) as revenue
  from order_items where status = 'complete' and year(created_at) = 2024 group by month order by month;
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

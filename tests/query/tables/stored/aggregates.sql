SELECT count(*), count(n), count(k), count(DISTINCT z), sum(n), avg(n), min(n), max(ts), min(k), max(k),
  arg_min(k, n), arg_max(id, d), round(stddev(id), 2), variance(id), corr(id, -id), median(n), quantile_cont(n, 0.25),
  round(approx_quantile(id, 1)), approx_count_distinct(k), sum(id) FILTER (WHERE b)
FROM 't.csv'

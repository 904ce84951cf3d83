SELECT k || '	b', n, n * 1e20 + 0.5, d, ts, b, count(*) FROM 't.csv' GROUP BY ALL

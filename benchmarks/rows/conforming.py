from benchmarks.rows.row import Row

ROWS: list[Row] = []

"""People's own CSV, Excel and Parquet files, read as they really save them."""

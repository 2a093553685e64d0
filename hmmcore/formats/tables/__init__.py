"""Parquet, CSV and TSV. Until one is met, nothing here imports pyarrow."""

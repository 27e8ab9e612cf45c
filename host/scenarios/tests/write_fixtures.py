"""Writes the Parquet files in fixtures/. Needs pyarrow."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

FIXTURES = Path(__file__).parent / "fixtures"
IDS = ["a", "b", "c"]


def scenario(scenario_id):
    metadata = {"definition": {"scenario_id": scenario_id}}
    return json.dumps({"version": "are_simulation_v1", "metadata": metadata})


def write(name, columns, schema=None, **options):
    table = pa.table(columns, schema=schema)
    path = FIXTURES / f"{name}.parquet"
    pq.write_table(table, path, store_schema=False, write_statistics=False, **options)


def main():
    FIXTURES.mkdir(exist_ok=True)
    data = [scenario(scenario_id) for scenario_id in IDS]
    required = pa.schema([pa.field("data", pa.string(), nullable=False)])

    write("snappy", {"id": ["1", "2", "3"], "scenario_id": IDS, "data": data})
    write(
        "zstd_large_string",
        {"data": pa.array(data, pa.large_string())},
        compression="zstd",
        data_page_version="2.0",
    )
    write("gzip_binary", {"data": pa.array(data, pa.binary())}, compression="gzip")
    write(
        "plain_required",
        {"data": data},
        required,
        compression="none",
        use_dictionary=False,
        row_group_size=2,
    )
    write("second_shard", {"scenario_id": ["d"], "data": [scenario("d")]})
    write("scenario_column", {"scenario_id": IDS, "scenario": data})
    write("null", {"data": [data[0], None, data[2]]})
    write("no_rows", {"data": pa.array([], pa.string())})
    write("no_data", {"question": ["?"], "answer": ["!"]})
    write("struct_data", {"data": [{"text": data[0]}]})
    write("brotli", {"data": data}, compression="brotli")
    write(
        "bomb", {"data": [" " * (1200 << 20)]}, compression="zstd", use_dictionary=False
    )


if __name__ == "__main__":
    main()

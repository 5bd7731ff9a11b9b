"""Merges the JSON files of partial runs. Of two measurements of a row, the later file's is kept."""

import argparse
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from typing import Any

Record = dict[str, Any]


def read(path: Path) -> Record:
    try:
        results: Record = json.loads(path.read_text(encoding="utf-8"))
    except ValueError as error:
        raise ValueError(f"{path} is not JSON: {error}") from error
    if not isinstance(results, dict) or not {"runs", "shrink", "devices"} <= results.keys():
        raise ValueError(f"{path} was not written by bench/run.py")
    return results


def write(path: Path, results: Record) -> None:
    path.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        sys.exit(f"error: the results lack the field {error}")
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")


def newest(records: list[Record], key: Callable[[Record], object]) -> list[Record]:
    return list({key(record): record for record in records}.values())


def merge_device(old: Record, new: Record) -> Record:
    if old["hardware"] != new["hardware"]:
        raise ValueError(f"one run was on '{old['hardware']}' and one on '{new['hardware']}'")
    rows = newest(old["rows"] + new["rows"], lambda row: (row["label"], row["place"]))
    return {
        "hardware": old["hardware"],
        "drivers": sorted({*old["drivers"], *new["drivers"]}),
        "failed": any(side["status"] == "failed" for r in rows for side in r["sides"].values()),
        "sides": old["sides"] | new["sides"],
        "rows": rows,
        "figures": newest(old["figures"] + new["figures"], lambda figure: figure["name"]),
    }


def merge(old: Record, new: Record) -> Record:
    if old["shrink"] != new["shrink"]:
        raise ValueError(f"one run had --shrink {old['shrink']} and one {new['shrink']}")
    devices = dict(old["devices"])
    for name, record in new["devices"].items():
        devices[name] = merge_device(devices[name], record) if name in devices else record
    return {"runs": old["runs"] + new["runs"], "shrink": old["shrink"], "devices": devices}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("-o", dest="output", type=Path, required=True)
    options = parser.parse_args()
    with plain_errors():
        write(options.output, reduce(merge, map(read, options.files)))


if __name__ == "__main__":
    main()

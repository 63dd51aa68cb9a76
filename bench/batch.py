"""Times `rulewright batch` on ever more loan applications, and weighs its processes meanwhile."""

import csv
import subprocess
import sys
from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import psutil

RULES = Path(__file__).parents[1] / "examples" / "loan" / "loan.rules"
PRICE = 225_000


def income(number: int) -> int:
    return 20_000 + number * 7919 % 50_000


def write_rows(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write("Name,SSN,Income,Price\n")
        file.writelines(f"Applicant {n},{n:09},{income(n)},{PRICE}\n" for n in range(count))


def all_right(path: Path, count: int) -> bool:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return all(
            (row["SSN"], row["Approved"]) == (f"{n:09}", str(income(n) * 5 < PRICE).lower())
            for n, row in zip(range(count), csv.DictReader(file), strict=True)
        )


def measure(rows: Path, output: Path) -> tuple[float, float, int]:
    """The seconds on the clock and of CPU, and the most bytes that all its processes held at once."""
    command = [sys.executable, "-m", "rulewright", "batch", str(RULES), str(rows), "-o", str(output)]
    start, most, used = perf_counter(), 0, dict[int, float]()
    with psutil.Popen(command, stderr=subprocess.DEVNULL) as batch:
        while batch.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [batch, *batch.children(recursive=True)]
                most = max(most, sum(each.memory_info().rss for each in family))
                used |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
            sleep(0.05)
    return perf_counter() - start, sum(used.values()), most


def main() -> None:
    parser = ArgumentParser(prog="python -m bench.batch", description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[10_000, 100_000, 1_000_000], metavar="ROWS")
    print("|      rows | seconds | CPU seconds | memory |\n|      ---: |    ---: |        ---: |   ---: |")
    with TemporaryDirectory() as folder:
        rows, output = Path(folder, "rows.csv"), Path(folder, "results.csv")
        for count in parser.parse_args().counts:
            write_rows(rows, count)
            seconds, cpu, memory = measure(rows, output)
            if not all_right(output, count):
                parser.exit(1, "A row came back wrong.\n")
            print(f"| {count:9,} | {seconds:7.1f} | {cpu:11.1f} | {memory / 2**20:3.0f} MB |", flush=True)


if __name__ == "__main__":
    main()

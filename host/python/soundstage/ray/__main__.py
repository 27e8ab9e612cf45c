"""`bench` on a Ray cluster, as a command."""

import argparse
import sys

import ray

from ..errors import SetupError, SoundstageError
from .benchmark import bench, command

EXAMPLE = """\
example:
  python -m soundstage.ray scenarios/ --out runs/qwen3 -- --provider ollama --model qwen3

exit codes: 0 all passed, 1 not all passed, 2 bad usage or input, 3 something broke"""


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m soundstage.ray",
        usage="%(prog)s SOURCE... --out DIR [options] -- FLAGS OF soundstage bench",
        description="Play a benchmark on a Ray cluster, into one run folder.",
        epilog=EXAMPLE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("sources", nargs="*", metavar="SOURCE", help="ids, files, folders or addresses on the hub")
    add("--out", required=True, metavar="DIR", help="the run folder")
    add("--address", default="auto", help="the cluster's [default: the one that runs here]")
    add("--shards", type=int, metavar="N", help="how many parts [default: 4 for each CPU]")
    add("--plugins", action="append", metavar="DIR", help="a folder of packs; may be repeated")
    add("--files", metavar="DIR", help="the contents of the files that scenarios name")
    add("--ship", action="append", default=[], metavar="PATH", help="more that the nodes need")
    add("--json", action="store_true", help="print the report as one JSON value")
    split = words.index("--") if "--" in words else len(words)
    options = vars(parser.parse_args(words[:split]))
    address, as_json = options.pop("address"), options.pop("json")

    def tell(done: int, total: int) -> None:
        print(f"{done} of {total} shards are done", file=sys.stderr)

    try:
        ray.init(address, log_to_driver=False)
        result = bench(flags=words[split + 1 :], progress_callback=tell, **options)
    except (SoundstageError, OSError, ray.exceptions.RayError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2 if isinstance(error, SetupError) else 3
    sys.stdout.write(command(["report", str(result.folder), *["--json"] * as_json]).stdout)
    return result.exit_code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

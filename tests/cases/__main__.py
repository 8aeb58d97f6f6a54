"""List the cases that leaklint gets wrong: python -m tests.cases [-k TEXT] [PAGE ...]"""

import argparse
import re
from pathlib import Path

from leaklint import LeaklintError

from .judge import mistakes
from .reader import all_pages, read_cases


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tests.cases", description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, default=all_pages())
    parser.add_argument("-k", default="", metavar="TEXT", help="only titles that hold this text")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="write the wrong cases here")
    options = parser.parse_args()

    cases = [case for page in options.pages for case in read_cases(page) if options.k in case.title]
    right = 0
    for case in cases:
        try:
            wrong = mistakes(case)
        except LeaklintError as error:
            wrong = [str(error)]
        if not wrong:
            right += 1
            continue
        print(case.name, *wrong, sep="\n    ")
        if options.keep:
            case.write(options.keep / re.sub(r"\W+", "-", case.name))
    print(f"{right} of {len(cases)} cases right")
    return 0 if cases and right == len(cases) else 1


if __name__ == "__main__":
    raise SystemExit(main())

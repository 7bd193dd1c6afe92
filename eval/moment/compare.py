"""Compares CHORUS's date formats with Moment.js itself. It needs Node and the `moment` package."""

import json
import subprocess
from datetime import date, timedelta
from itertools import product

from chorus.model.calendar.formats import WEEK_STARTS, DateFormat
from chorus.model.calendar.languages import languages

DAY_PATTERNS = (
    *("YYYY-MM-DD", "YYYY-MM-DD_dddd", "YYYY/MM-MMMM/YYYY-MM-DD ddd", "YYYY/MMMM/YYYY-MMM-DD"),
    *("L", "LL", "l", "ll", "dddd, MMMM Do YYYY", "D MMMM YYYY", "DD MMM YY dd", "Do MMMM YYYY"),
    *("YYYY/[Q]Q/DDDD", "GGGG-[W]WW-E", "gggg-[W]ww-e", "D. MMMM YYYY"),
)
DAYS = [date(2020, 12, 25) + timedelta(n) for n in (*range(14), *range(14, 2200, 53))]
MOMENT = """
const moment = require("moment");
const cases = JSON.parse(require("fs").readFileSync(0));
console.log(JSON.stringify(cases.map(([pattern, language, weekStart, day]) => {
  const own = moment.localeData(language).firstDayOfWeek();
  moment.updateLocale(language, {week: {dow: weekStart ?? own}});
  const name = moment(day).locale(language).format(pattern);
  moment.updateLocale(language, {week: {dow: own}});
  return name;
})));
"""


def main():
    formats = [DateFormat(*each) for each in product(DAY_PATTERNS, languages())]
    formats += [DateFormat("gggg-ww-e", *each) for each in product(("en", "de"), WEEK_STARTS)]
    cases = list(product(formats, DAYS))
    starts = {name: number for number, name in enumerate(WEEK_STARTS)}
    asked = [[f.pattern, f.language, starts.get(f.week_start), str(day)] for f, day in cases]
    names = json.loads(
        subprocess.check_output(["node", "-e", MOMENT], input=json.dumps(asked).encode())
    )
    wrong = {}
    for (date_format, day), name in zip(cases, names, strict=True):
        if date_format.spell(day) != name or date_format.day_named(name) != day:
            wrong[date_format] = f"{name!r}, not {date_format.spell(day)!r}"
    for date_format, difference in wrong.items():
        print(*date_format, difference)
    print(f"{len(wrong)} of {len(formats)} formats differ, on {len(DAYS)} days each")


if __name__ == "__main__":
    main()

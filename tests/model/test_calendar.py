from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chorus.model.calendar.formats import DateFormat
from chorus.model.calendar.languages import languages
from chorus.model.calendar.placeholders import fill_template
from chorus.model.days import day_of_path
from chorus_routing import Routes

DAY = date(2026, 3, 4)


@pytest.mark.parametrize(
    ("pattern", "language", "name"),
    [
        ("LL", "en", "March 4, 2026"),
        ("dddd, MMMM Do YYYY", "en", "Wednesday, March 4th 2026"),
        ("YYYY-MM-DD_dddd", "zh-cn", "2026-03-04_星期三"),
        ("YYYY/MMMM/D MMMM", "de", "2026/März/4 März"),
        ("D MMMM YYYY", "ru", "4 марта 2026"),
        ("YYYY/MMMM/DD", "ru", "2026/март/04"),
        ("GGGG-[W]WW-E", "en", "2026-W10-3"),
        ("YY.DDDD", "en", "26.063"),
    ],
)
def test_a_day_is_named_as_obsidian_names_it(pattern, language, name):
    assert DateFormat(pattern, language).spell(DAY) == name
    assert day_of_path(f"days/{name}.md", "Days", DateFormat(pattern, language)) == DAY


@given(
    st.dates(date(1990, 1, 1), date(2060, 1, 1)),
    st.sampled_from(
        ["LL", "YYYY/MM/DD", "gggg/ww/ddd", "Do MMM YY", "GGGG/[W]WW/MM-DD", "YYYYDDDD"]
    ),
    st.sampled_from(sorted(languages())),
)
def test_each_name_leads_back_to_its_day(day, pattern, language):
    names = DateFormat(pattern, language)
    assert names.day_named(names.spell(day)) == day


@pytest.mark.parametrize(
    ("path", "pattern"),
    [
        ("Other/2026/03/04.md", "YYYY/MM/DD"),
        ("Days/2026/02/30.md", "YYYY/MM/DD"),
        ("Days/2026/03/04.png", "YYYY/MM/DD"),
        ("Days/2026-03-04 Monday.md", "YYYY-MM-DD dddd"),
        ("Days/2026-03.md", "YYYY-MM"),
        ("Days/03-04.md", "MM-DD"),
    ],
)
def test_other_paths_stand_for_no_day(path, pattern):
    assert day_of_path(path, "Days", DateFormat(pattern)) is None


def test_the_routes_know_the_day_of_a_note_at_its_present_and_earlier_place():
    routes = Routes(
        b'{"kinds": {"daily": {"path": "J/Day <date>.md", "date_format": "DD.MM.YY",'
        b' "earlier": [{"path": "<date>.md", "date_format": "YYYY/MM/DD"}]}}}'
    )
    assert routes.day_of("J/Day 04.03.26.md") == routes.day_of("2026/03/04.md") == DAY
    assert routes.match("2026/03/04.md").kind == "daily"


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{{title}} {{ DATE }} {{time}}", "2026-03-04 2026-03-04 00:00"),
        ("{{date:dddd, LL}}", "Wednesday, March 4, 2026"),
        ("[[{{yesterday}}]] {{date+1M:MM-DD}}", "[[2026/2026-03-03]] 04-04"),
        ('<% tp.file.title %> <% tp.date.now("DD", -1) %><% tp.file.cursor() %>', "2026-03-04 03"),
        ("{{weather}} <%* await run() %>", "{{weather}} <%* await run() %>"),
    ],
)
def test_placeholders_are_filled_and_code_is_left(template, text):
    assert fill_template(template, DAY, DateFormat("YYYY/YYYY-MM-DD")) == text

"""A class's roster, as teachers type it and as their systems export it."""

import pytest
from django.core.exceptions import ValidationError

from core.spreadsheets import write_xlsx
from sheets.reader.class_lists import read_class_list

CY = ("Cy Young", "20261235", "cy@example.edu", "Team 3")


def read(text):
    return [tuple(details) for _, details in read_class_list(text.encode() if isinstance(text, str) else text).students]


@pytest.mark.parametrize(
    "text",
    [
        "Cy Young, 20261235, cy@example.edu, Team 3",
        "Cy Young\t20261235\tcy@example.edu\tTeam 3",
        "20261235;Cy;Young;Team 3;cy@example.edu",
        "1. Cy Young <cy@example.edu>, 20261235, Team 3",
        "1,Cy Young,20261235,cy@example.edu,Team 3",
        "Cy Young 20261235, cy@example.edu, Team 3",
        "CS 101, spring\n\nName,Student number,E-mail,Team\nCy Young,20261235.0,cy@example.edu,Team 3",
        'Name,ID,Email,Team\nCy Young,"20,261,235",cy@example.edu,Team 3\nTotal,1,,',
        "First name,Last name,ID number,Email address,Groups\nCy,Young,20261235,cy@example.edu,Team 3",
        "Student,ID,SIS User ID,SIS Login ID,Section,Group\n  Points Possible,,,,,\n"
        'Cy Young,77,20261235,cy@example.edu,L1,Team 3\n"Student, Test",78,,,L1,',
    ],
)
def test_name_number_address_and_team_are_kept_apart(text):
    assert read(text) == [CY]


def test_a_workbook_is_read():
    data = b"".join(write_xlsx(["Team", "Name", "Email", "ID"], [["Team 3", "Cy Young", "cy@example.edu", 20261235]]))
    assert read(data) == [CY]


@pytest.mark.parametrize(
    ("text", "students"),
    [
        ("Smith, John\nLee, Amy", [("Smith, John", "", "", ""), ("Lee, Amy", "", "", "")]),
        ("Smith, John, 1001\nAmy Lee, Team 1", [("Smith, John", "1001", "", ""), ("Amy Lee", "", "", "Team 1")]),
        (
            "Ann, s1, ann@x.edu, Owls\nBob, s2, bob@x.edu, 4",
            [("Ann", "s1", "ann@x.edu", "Owls"), ("Bob", "s2", "bob@x.edu", "4")],
        ),
        ("Ann <ann@x.edu>, Bob <bob@x.edu>", [("Ann", "", "ann@x.edu", ""), ("Bob", "", "bob@x.edu", "")]),
        ("ann2, 1001, Team 1\nbob3, Team 1", [("ann2", "1001", "", "Team 1"), ("bob3", "", "", "Team 1")]),
        ("Ann, Bob, Cy", [("Ann", "", "", ""), ("Bob", "", "", ""), ("Cy", "", "", "")]),
        ("ann@x.edu\n李明\t0042", [("ann@x.edu", "", "ann@x.edu", ""), ("李明", "0042", "", "")]),
    ],
)
def test_a_typed_list_may_leave_things_out(text, students):
    assert read(text) == students


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Ann\tLee\tOwls\t1001\nBob\tRay\tOwls\t1002", "Row 1: it is not clear"),
        ("Name,ID\nAnn,2.03E+07", "Row 2: a spreadsheet has rounded"),
        ("Name,ID\nAnn,1\n,2", "Row 3: there is no name"),
        ("Email,ID\nann@x.edu,1", "none for the names"),
        ("Name,Group\n" + "".join(f"Ann {letter},Lab A\n" for letter in "abcdefghijklm"), "13 students are in “Lab A”"),
        ("Ann\n" * 3000, "at most 2,000"),
        ("%PDF-1.4", "a PDF"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(text, cause):
    with pytest.raises(ValidationError, match=cause):
        read(text)

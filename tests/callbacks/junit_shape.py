"""Prints what a program would read from a JUnit file, without times and the wording of results."""

import sys
from xml.etree import ElementTree

suites = ElementTree.parse(sys.argv[1]).getroot()
for element in suites.iter():
    # ansible-core 2.20 calls every failure an error, though its manual tells them apart.
    if element.tag in ("testsuites", "testsuite"):
        faults = int(element.attrib.pop("errors")) + int(element.attrib.pop("failures"))
        print(element.tag, faults, end=" ")
    elif element.tag == "testcase":
        (verdict,) = element
        print(verdict.tag.replace("error", "failure"), sorted(verdict.attrib), end=" ")
    else:
        continue
    assert float(element.attrib.pop("time")) >= 0
    print(sorted(element.attrib.items()))

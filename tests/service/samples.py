from tests.browsing import EXAMPLES

APPLICATION, PROPERTY = (
    (EXAMPLES / f"loan/approved/{name}.xml").read_text() for name in ("application", "property")
)
HOST = "tests.service.hosts.bank"

LETTERS = """VALUE Name: text
VALUE Points: integer
FUNCTION Score(text): integer
ACTION SendLetter(text)
RULE "Write" IF Score(Name) > 0 THEN Points = Score(Name); SendLetter(Name)
"""
# With a thousand facts, a thousand million combinations.
HUGE_JOIN = """FACT N
  V: integer
RULE "Never" FOR a: N, b: N, c: N IF a.V * b.V * c.V + a.V < 0 THEN Halt
"""
NUMBERS = {"N": [{"V": number} for number in range(1000)]}
SLOW_XPATH = """FACT Doc XML
  Size: integer AT "count(//*[count(//*[count(//*[count(//*) > 0]) > 0]) > 0])"
RULE "Count" IF Doc.Size > 0 THEN Halt
"""


def document(elements):
    return f"<Doc>{'<a/>' * elements}</Doc>"


def version_saying(number):
    """Two rules, so that a run which mixed versions would show it."""
    rules = "".join(f'RULE "{name}" IF true THEN {name} = {number}\n' for name in "AB")
    return f"VALUE A: integer\nVALUE B: integer\n{rules}"


def error(answer, status):
    assert answer.status_code == status, answer.content
    return answer.json()["error"]

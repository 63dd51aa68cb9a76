import json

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
  Size: integer AT "count(//*[count(//*) > 0])"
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


SHIPPING = """VALUE Country: text
VALUE Fee: decimal
FACT Zone
  Code: text
DATA Zone
  | Code |
  | DE   |
TABLE "Fees"
  | IF Country | THEN Fee |
  | DE         | 4.90     |
RULE "Free" IF Fee > 100 THEN Fee = 0
"""


def furnish(api):
    """Adds to a new installation's examples, so that it holds something of every kind."""

    def post(path, body=None, **more):
        answer = api.post(path, body, **more)
        assert answer.ok, f"{path}: {answer.text}"

    for facts in ([APPLICATION, PROPERTY], [APPLICATION], ["<Property/>"]):
        api.post("/api/rulesets/loan/runs/", facts)
    api.call("PATCH", "/api/rulesets/loan/recording/", {"keep_days": 36_500}).raise_for_status()
    post("/api/rulesets/loan/tests/from-run/", {"run": 1, "name": "The first run"})
    post("/api/imports/", data=api.get("/api/rulesets/employees/brl/").json()["xml"].encode())
    for text in (SHIPPING.replace("4.90", "3.90"), SHIPPING):
        post(api.publish("shipping", text), {"Country": "DE"})
    api.call("PATCH", "/api/rulesets/shipping/", {"source": SHIPPING.replace("4.90", "5")}).raise_for_status()
    post("/api/rulesets/shipping/backtests/", {})
    rows = (EXAMPLES / "loan/applicants.csv").read_bytes()
    post("/api/rulesets/loan/batches/", files={"file": ("applicants.csv", rows)})
    post("/api/tokens/", {"account": "spare", "role": "viewer"})
    for kind in ("rulesets", "flows"):
        post(f"/api/{kind}/", {"slug": f"spare-{kind}"})
    post("/api/rulesets/", {"slug": "terms", "source": 'VOCABULARY "Terms"\nCONST Cap = 5\n'})
    post("/api/rulesets/terms/publish/")
    application = json.loads((EXAMPLES / "loan/loan-application.input.json").read_text())
    post("/api/flows/loan-application/executions/", {"input": application, "wait": 30})

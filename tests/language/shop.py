"""The declarations that the checker's tests write their rules against."""

SHOP = """\
FACT Order
  Total: decimal
  Count: integer
  Status: text
  Rush: boolean
  Placed: date
  Paid: datetime
  Tags: list of text
  Days: list of date
FACT Line IN Order AT "lines"
  Qty: integer
FACT Part IN Line AT "parts"
  Qty: integer
FACT Note IN Order AT "notes"
  Text: text
FACT Claim
  Total: decimal
  Count: text
VALUE Out: decimal
CONST Eu = ["DE", "FR"]
FUNCTION Score(Order): integer
ACTION Notify(text)
"""


def rule(condition="true", actions="Halt", heading=""):
    return f'{SHOP}RULE "r" {heading}\nIF {condition}\nTHEN {actions}\n'

from engine.ruleset import Ruleset

TYPES = """
FACT Order
  Region: text OPTIONAL
  Amount: decimal OPTIONAL
  Count: integer OPTIONAL
  Vip: boolean OPTIONAL
  Placed: date OPTIONAL
  Tags: list of text OPTIONAL
  Fee: decimal
  Label: text
  Reasons: list of text
FACT Line IN Order AT "lines"
  Price: decimal
  Band: text
VALUE Cap: decimal DEFAULT 50
CONST Eu = ["DE", "FR"]
"""
REQUIRED = TYPES.replace(" OPTIONAL", "")


def table(*rows, heading='"T"'):
    return f"TABLE {heading}\n" + "".join(f"  | {row} |\n" for row in rows)


def run(text, **order):
    return Ruleset.parse(TYPES + text).run({"Order": order})


def order_after(text, **order):
    return run(text, **order).facts["Order"][0]

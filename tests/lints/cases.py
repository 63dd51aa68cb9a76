"""Rulesets that must get a finding, and near misses that must get none."""

SHOP = """
FACT Order
  Id: text
  CustomerId: text
  Total: decimal
  Tier: text
  Count: integer DEFAULT 0
  Status: text
  Discount: decimal
  Fee: decimal DEFAULT 0
  Rate: decimal
  Sum: decimal
  Flag: boolean DEFAULT false
  Placed: date
FACT Line IN Order AT "lines"
  Quantity: integer
  Price: decimal
  Net: decimal
FACT Customer
  Id: text
  Vip: boolean
FACT Alert
  Level: integer DEFAULT 1
ACTION Notify(text)
"""
EXPLICIT = "CHAINING EXPLICIT\n"
BANDS = 'TABLE "A" {}\n| IF Order.Total | THEN Order.Fee |\n'

# The code, and the rules. The finding stands on "A".
FOUND = {
    "a test for a member that must be given": (
        "never-missing",
        'RULE "A" IF Order.Tier IS NULL THEN Order.Fee = 5',
    ),
    "a stand-in for a value that must be given": (
        "never-missing",
        'VALUE Extra: decimal\nRULE "A" IF true THEN Order.Fee = Coalesce(Extra, 0)',
    ),
    "assigned, tested and never published": (
        "missing-update",
        EXPLICIT
        + """RULE "A" IF Order.Total > 9 THEN Order.Status = "big"
        RULE "B" IF Order.Status = "big" THEN Notify("big")""",
    ),
    "another member is published": (
        "missing-update",
        EXPLICIT
        + """RULE "A" IF Order.Total > 9 THEN Order.Status = "big"; Order.Fee = 1; Update(Order.Fee)
        RULE "B" IF Order.Status = "big" THEN Notify("big")""",
    ),
    "an Update that changes nothing tested": (
        "endless-loop",
        'RULE "A" IF Order.Total > 9 THEN Order.Fee = 20; Update(Order)',
    ),
    "an Assert of a fact in the actions": (
        "endless-loop",
        EXPLICIT + 'RULE "A" IF true THEN Order.Fee = 2; Assert(Order)',
    ),
    "a counter that runs away from its bound": (
        "endless-loop",
        'RULE "A" IF Order.Count >= 0 THEN Order.Count = Order.Count + 1; Update(Order)',
    ),
    "a new fact that matches again": (
        "endless-loop",
        'RULE "A" IF Alert.Level > 0 THEN Assert new Alert(Alert)',
    ),
    "two rules in turns": (
        "endless-loop",
        """RULE "A" IF Order.Flag THEN Order.Flag = false
        RULE "B" IF NOT Order.Flag THEN Order.Flag = true""",
    ),
    "the better discount is lost": (
        "overwritten",
        """RULE "A" PRIORITY 10 IF Order.Tier = "gold" THEN Order.Discount = 15%
        RULE "B" IF Order.Total > 100 THEN Order.Discount = 10%""",
    ),
    "a default that comes last": (
        "overwritten",
        """RULE "A" PRIORITY 10 IF Order.Tier = "gold" THEN Order.Discount = 15%
        RULE "B" IF true THEN Order.Discount = 0""",
    ),
    "a narrower rule with a lower priority": (
        "overwritten",
        """RULE "B" IF Order.Total = 1 THEN Order.Discount = 10
        RULE "A" PRIORITY 10 IF Order.Total > 0 THEN Order.Discount = 15""",
    ),
    "a letter that is sent twice": (
        "fires-twice",
        """RULE "A" PRIORITY 10 IF Order.Total > 9 THEN Notify("big")
        RULE "B" IF Order.Status = "new" THEN Order.Status = "seen"; Update(Order)""",
    ),
    "a whole fact for one member": (
        "broad-update",
        EXPLICIT
        + """RULE "B" PRIORITY 10 IF Order.Total > 9 THEN Order.Fee = 1
        RULE "A" IF Order.Status = "new" THEN Order.Status = "seen"; Update(Order)""",
    ),
    "a negation before the fact is asserted": (
        "early-test",
        """RULE "A" IF NOT EXISTS(Alert) THEN Order.Status = "approved"
        RULE "B" IF Order.Total > 9 THEN Assert new Alert()""",
    ),
    "a sum before its parts": (
        "early-test",
        """RULE "A" PRIORITY 5 IF true THEN Order.Sum = SUM(Line.Net FOR Line)
        RULE "B" IF Line.Quantity > 0 THEN Line.Net = Line.Quantity * Line.Price""",
    ),
    "an aggregate tested before its parts": (
        "early-test",
        """RULE "A" IF SUM(Line.Net FOR Line) < 50 THEN Order.Fee = 5
        RULE "B" IF Line.Quantity > 0 THEN Line.Net = Line.Quantity * Line.Price""",
    ),
    "a default tested before it is changed": (
        "early-test",
        """RULE "A" IF NOT Order.Flag THEN Notify("ship")
        RULE "B" IF Order.Total > 9 THEN Order.Flag = true""",
    ),
    "a table's last row before its input": (
        "early-test",
        """TABLE "A"
        | IF Order.Sum | THEN Order.Fee |
        | < 50 | 5 |
        | any | 0 |
        RULE "B" IF true THEN Order.Sum = Order.Total * 2""",
    ),
    "a fee for each line": (
        "fires-per-fact",
        'RULE "A" IF Order.Total > 5 AND Line.Quantity > 9 THEN Order.Fee = Order.Fee + 5',
    ),
    "a call for each of a customer's orders": (
        "fires-per-fact",
        'RULE "A" IF Order.CustomerId = Customer.Id AND Order.Total > 9 THEN Notify(Customer.Id)',
    ),
    "in a condition": ("self-comparison", 'RULE "A" IF Order.Id = Order.Id THEN Order.Fee = 1'),
    "hidden by a range": (
        "self-comparison",
        'RULE "A" IF EXISTS(Order WHERE Order.Total > Order.Total) THEN Order.Fee = 1',
    ),
    "added to an amount": ("percent-added", 'RULE "A" IF true THEN Order.Sum = Order.Total + 10%'),
    "a constant taken off an amount": (
        "percent-added",
        'CONST Off = 5%\nRULE "A" IF true THEN Order.Sum = Order.Total * 2 - Off',
    ),
    "in a cell": ("percent-added", BANDS.format("") + "| any | = Order.Total + 10% |"),
    "an empty range": ("never-holds", 'RULE "A" IF Order.Total > 9 AND Order.Total < 5 THEN Order.Fee = 1'),
    "two values at once": (
        "never-holds",
        'RULE "A" IF Order.Tier = "a" AND Order.Tier IN ["b", "c"] THEN Order.Fee = 1',
    ),
    "no integer between": ("never-holds", 'RULE "A" IF Order.Count > 1 AND Order.Count < 2 THEN Halt'),
    "missing and compared": (
        "never-holds",
        'RULE "A" IF Order.Sum IS NULL AND NOT (Order.Sum > 2) THEN Halt',
    ),
    "opposite orders": (
        "never-holds",
        'RULE "A" IF Order.Fee > Order.Sum AND Order.Sum >= Order.Fee THEN Halt',
    ),
    "there and not there": ("never-holds", 'RULE "A" IF EXISTS(Alert) AND NOT EXISTS(a: Alert) THEN Halt'),
    "a row with its ends swapped": ("never-holds", BANDS.format("ALL") + "| [9..5] | 1 |"),
    "the same in other words": (
        "duplicate-rule",
        """RULE "B" IF Order.Total > 9 AND Order.Tier = "a" THEN Notify("x")
        RULE "A" FOR o: Order IF "a" = o.Tier AND 9 < o.Total THEN Notify("x")""",
    ),
    "a special case": (
        "subsumed",
        """RULE "A" IF Order.Total > 90 AND Order.Tier = "a" THEN Order.Fee = 1
        RULE "B" IF Order.Total > 9 THEN Order.Fee = 1""",
    ),
    "bands in the wrong order": (
        "subsumed",
        """RULE "B" GROUP "g" IF Order.Total > 9 THEN Order.Fee = 1
        RULE "A" GROUP "g" IF Order.Total > 90 THEN Order.Fee = 2""",
    ),
    "a row under two wider ones": ("subsumed", BANDS.format("") + "| < 5 | 1 |\n| >= 5 | 2 |\n| 1..9 | 3 |"),
    "a forgotten key": ("unjoined", 'RULE "A" IF Order.Total > 9 AND Customer.Vip THEN Order.Fee = 0'),
    "a hole between bands": ("table-gap", BANDS.format("") + "| < 5 | 1 |\n| > 5 | 2 |"),
}

# The code that a careless check would give, and the rules.
SOUND = {
    "a test for a value that may be left out": (
        "never-missing",
        'VALUE Code: text OPTIONAL\nRULE "A" IF Code IS NULL THEN Order.Fee = 5',
    ),
    "later rules only adjust the value that is found missing": (
        "early-test",
        """RULE "Rate" PRIORITY 2 IF Order.Total > 9 THEN Order.Sum = 100
        RULE "A" PRIORITY 1 IF Order.Sum IS NULL THEN Notify("no rate")
        RULE "Load" IF Order.Tier = "new" THEN Order.Sum = Round(Order.Sum * 120%, 2)""",
    ),
    "the member is published": (
        "missing-update",
        EXPLICIT
        + """RULE "A" IF Order.Total > 9 THEN Order.Status = "big"; Update(Order.Status)
        RULE "B" IF Order.Status = "big" THEN Notify("big")""",
    ),
    "assignments publish by themselves": (
        "missing-update",
        """RULE "A" IF Order.Total > 9 THEN Order.Status = "big"
        RULE "B" IF Order.Status = "big" THEN Notify("big")""",
    ),
    "a later rule publishes it": (
        "missing-update",
        EXPLICIT
        + """RULE "A" IF Line.Quantity > 0 THEN Order.Fee = Order.Fee + Line.Price
        RULE "P" IF true THEN Update(Order.Fee)
        RULE "B" IF Order.Fee > 9 THEN Notify("big")""",
    ),
    "a guard ends the loop": (
        "endless-loop",
        'RULE "A" IF Order.Total > 9 AND Order.Fee != 20 THEN Order.Fee = 20; Update(Order)',
    ),
    "a counter reaches its bound": (
        "endless-loop",
        'RULE "A" IF Order.Count < 9 THEN Order.Count = Order.Count + 1; Update(Order)',
    ),
    "another rule ends the loop": (
        "endless-loop",
        """RULE "B" PRIORITY 1 IF Order.Count > 9 THEN Halt
        RULE "A" IF Order.Count >= 0 THEN Order.Count = Order.Count + 1; Update(Order)""",
    ),
    "new facts count down": (
        "endless-loop",
        'RULE "A" IF Alert.Level > 0 THEN Assert new Alert(Level = Alert.Level - 1)',
    ),
    "the conditions exclude each other": (
        "overwritten",
        """RULE "A" PRIORITY 10 IF Order.Total > 100 THEN Order.Discount = 15%
        RULE "B" IF Order.Total <= 100 THEN Order.Discount = 10%""",
    ),
    "they are a group": (
        "overwritten",
        """RULE "A" PRIORITY 10 GROUP "g" IF Order.Tier = "gold" THEN Order.Discount = 15%
        RULE "B" GROUP "g" IF true THEN Order.Discount = 0""",
    ),
    "a default comes first": (
        "overwritten",
        """RULE "A" PRIORITY 10 IF true THEN Order.Fee = 5
        RULE "B" IF Order.Tier = "gold" THEN Order.Fee = 1""",
    ),
    "a cap comes last": (
        "overwritten",
        """RULE "A" PRIORITY 10 IF Order.Tier = "gold" THEN Order.Discount = Order.Total * 15%
        RULE "B" IF Order.Discount > 50 THEN Order.Discount = 50""",
    ),
    "the update comes first": (
        "fires-twice",
        """RULE "A" IF Order.Total > 9 THEN Notify("big")
        RULE "B" PRIORITY 10 IF Order.Status = "new" THEN Order.Status = "seen"; Update(Order)""",
    ),
    "the first rule waits for the update": (
        "fires-twice",
        EXPLICIT
        + """RULE "A" PRIORITY 10 IF Order.Fee > 9 THEN Notify("big")
        RULE "B" IF Customer.Id = "x" THEN Order.Fee = 20; Update(Order)""",
    ),
    "only the member is updated": (
        "broad-update",
        EXPLICIT
        + """RULE "B" PRIORITY 10 IF Order.Total > 9 THEN Order.Fee = 1
        RULE "A" IF Order.Status = "new" THEN Order.Status = "seen"; Update(Order.Status)""",
    ),
    "the negation comes last": (
        "early-test",
        """RULE "A" PRIORITY -1 IF NOT EXISTS(Alert) THEN Order.Status = "approved"
        RULE "B" IF Order.Total > 9 THEN Assert new Alert()""",
    ),
    "the test waits for its value": (
        "early-test",
        """RULE "A" PRIORITY 9 IF Order.Sum > 50 THEN Order.Fee = 5
        RULE "B" IF true THEN Order.Sum = Order.Total * 2""",
    ),
    "the negation guards its own Assert": (
        "early-test",
        """RULE "A" IF Order.Total > 9 AND NOT EXISTS(Alert) THEN Assert new Alert()
        RULE "B" IF Order.Tier = "x" THEN Assert new Alert(Level = 2)""",
    ),
    "the negation waits for a last step": (
        "early-test",
        """RULE "A" PRIORITY 9 IF Order.Flag AND NOT EXISTS(Alert) THEN Order.Status = "approved"
        RULE "B" IF Order.Total > 9 THEN Assert new Alert()
        RULE "C" IF true THEN Order.Flag = true""",
    ),
    "steps from state to state": (
        "early-test",
        """RULE "A" IF Order.Status = "new" THEN Notify("new")
        RULE "B" IF Order.Status = "new" THEN Order.Status = "done\"""",
    ),
    "the clock is read": (
        "early-test",
        """RULE "A" IF Order.Placed < Today() AND Now() > "2030-01-01" THEN Order.Status = "late"
        RULE "B" IF Order.Status = "late" AND Today() > "2030-01-01" THEN Notify("late")""",
    ),
    "more facts only help": (
        "early-test",
        """RULE "A" IF EXISTS(Alert) THEN Order.Status = "held"
        RULE "B" IF Order.Total > 9 THEN Assert new Alert()""",
    ),
    "EXISTS is used": (
        "fires-per-fact",
        'RULE "A" IF EXISTS(Line WHERE Line.Quantity > 9) THEN Order.Fee = Order.Fee + 5',
    ),
    "each line is listed": (
        "fires-per-fact",
        'RULE "A" FOR Line IF Line.Quantity > 9 THEN Order.Fee = Order.Fee + 5',
    ),
    "lines are counted": (
        "fires-per-fact",
        'RULE "A" IF Line.Quantity > 9 THEN Order.Count = Order.Count + 1',
    ),
    "one customer is looked up": (
        "fires-per-fact",
        'RULE "A" IF Order.CustomerId = Customer.Id AND Customer.Vip THEN Order.Fee = Order.Fee + 5',
    ),
    "two facts of one type": (
        "self-comparison",
        'RULE "A" FOR a: Order, b: Order IF a != b AND a.Id = b.Id THEN a.Flag = true',
    ),
    "added to a rate": ("percent-added", 'RULE "A" IF true THEN Order.Discount = Order.Rate + 2%'),
    "added to one": ("percent-added", 'RULE "A" IF true THEN Order.Sum = Order.Total * (1 + 10%)'),
    "added to what holds percentages": (
        "percent-added",
        'RULE "A" IF Order.Fee < 50% THEN Order.Sum = Order.Fee + 10%',
    ),
    "a decimal between": ("never-holds", 'RULE "A" IF Order.Total > 1 AND Order.Total < 2 THEN Halt'),
    "alternatives": ("never-holds", 'RULE "A" IF Order.Total > 9 OR Order.Total < 5 THEN Halt'),
    "neither, when missing": (
        "never-holds",
        'RULE "A" IF Order.Flag != true AND Order.Flag != false THEN Halt',
    ),
    "other actions": (
        "duplicate-rule",
        """RULE "B" IF Order.Total > 9 THEN Notify("x")
        RULE "A" IF Order.Total > 9 THEN Notify("y")""",
    ),
    "points that add up": (
        "subsumed",
        """RULE "A" IF Order.Total > 90 THEN Order.Fee = Order.Fee + 1
        RULE "B" IF Order.Total > 9 THEN Order.Fee = Order.Fee + 1""",
    ),
    "bands in order": (
        "subsumed",
        """RULE "A" GROUP "g" IF Order.Total > 90 THEN Order.Fee = 2
        RULE "B" GROUP "g" IF Order.Total > 9 THEN Order.Fee = 1""",
    ),
    "joined by key": (
        "unjoined",
        'RULE "A" IF Order.CustomerId = Customer.Id AND Customer.Vip THEN Order.Fee = 0',
    ),
    "nested facts are tied": ("unjoined", 'RULE "A" IF Order.Flag AND Line.Quantity > 1 THEN Line.Net = 0'),
    "nothing suggests a key": ("unjoined", 'RULE "A" IF Alert.Level > 1 THEN Order.Fee = 0'),
    "bands that meet": ("table-gap", BANDS.format("") + "| [0..5) | 1 |\n| [5..9] | 2 |"),
    "a last row for the rest": ("table-gap", BANDS.format("") + "| < 5 | 1 |\n| > 5 | 2 |\n| any | 0 |"),
}

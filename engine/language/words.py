"""The language's fixed words and its limits."""

# In characters.
MAX_RULESET_LENGTH = 20_000_000
MAX_DECLARATION_LENGTH = 2_000_000
MAX_DECLARATIONS = 200_000
# Of an expression, and of types that extend or lie in one another.
MAX_DEPTH = 50
MAX_BINDINGS = 16
# Python needs more than linear time to compile a function, so one rule and one type stay moderate.
MAX_OPERANDS = 5000
MAX_MEMBERS = 2000
MAX_PATH_LENGTH = 10_000
# Of a priority, a limit and the like, so that each fits a database column.
MAX_SETTING_DIGITS = 18
LARGEST_SETTING = 10**MAX_SETTING_DIGITS - 1
MAX_PROBLEMS_PER_DECLARATION = 20

DECLARATIONS = (
    *("RULESET", "RULE", "FACT", "VALUE", "CONST", "FUNCTION", "ACTION"),
    *("TABLE", "DATA"),
    *("VOCABULARY", "USE"),
    *("NAMESPACE", "LIMIT", "CHAINING", "REPEATS"),
)
POLICIES = ("FIRST", "UNIQUE", "ALL")
TYPE_WORDS = ("integer", "decimal", "text", "boolean", "date", "datetime")
AGGREGATES = ("EXISTS", "COUNT", "SUM", "MIN", "MAX", "AVG", "ALL")
VERBS = ("Assert", "Reassert", "Update", "Retract", "RetractByType", "Append", "Clear", "Halt")
# Each can follow NOT.
WORDED_COMPARISONS = ("IN", "BETWEEN", "CONTAINS", "STARTS WITH", "ENDS WITH", "MATCHES")
COMPARISONS = (
    *("=", "!=", "<", "<=", ">", ">=", "IS NULL", "IS NOT NULL"),
    *WORDED_COMPARISONS,
    *(f"NOT {operator}" for operator in WORDED_COMPARISONS),
)
# Only a member can have one of these as its name.
RESERVED = frozenset({"IF", "THEN", "AND", "OR", "NOT", "IN", "FOR", "WHERE", "TRUE", "FALSE", "NULL"})

KEYWORDS = RESERVED.union(
    DECLARATIONS,
    AGGREGATES,
    POLICIES,
    map(str.upper, VERBS),
    *map(str.split, COMPARISONS[6:]),
    ("MOD", "NEW", "ANY", "FIRINGS", "EXPLICIT", "PRIORITY", "NEWEST", "FIRST", "GROUP", "DISABLED"),
    ("JSON", "XML", "CLASS", "EXTENDS", "AT", "INSTANCES", "SELECTIVITY"),
    ("DEFAULT", "OPTIONAL", "SENSITIVE", "SIDE", "EFFECTS", "CACHED"),
    ("VERSION", "PHRASE", "SETTING", "NOTHING"),
)

# An import leaves a call of this name, which the checker refuses, in place of what it could not read.
NOT_UNDERSTOOD = "NotUnderstood"

# Stands for a name or a value still to be written; a text after it holds what was typed so far.
GAP = "?"

# How tightly the operators bind.
OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, ATOM = range(1, 9)

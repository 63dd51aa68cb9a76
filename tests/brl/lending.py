"""A policy with its vocabulary, as a bank might have exported them."""

from tests.brl import markup as b

APPLICANT, DECISION = (
    b.Nodes(f"/Loan/{name}", "http://example.com/Loan", "Bank.Loan") for name in ("Applicant", "Decision")
)
LETTERS = b.Objects("Letters", "Bank")
APPLICATION = (
    '<l:Loan xmlns:l="http://example.com/Loan"><Applicant><Income>52000</Income></Applicant>'
    "<Decision><Status>New</Status></Decision></l:Loan>"
)
WORDS = b.Words("Lending")


def vocabulary(words=WORDS, least=30000):
    statuses = b.el("valuedefinitionreference", *words.link("Statuses"), type="string")
    return words.of(
        b.constant("LeastIncome", "the least income", least),
        b.values("set", "Statuses", "New", "Approved", "Declined"),
        b.values("range", "WorkingAge", 18, 67),
        b.field("Income", "the applicant's income", APPLICANT, "Income", "decimal"),
        b.field("Status", "the loan's status", DECISION, "Status", "string"),
        b.field("SetStatus", "mark the loan as {0}", DECISION, "Status", "string", statuses),
        b.method("Send", "send the letter {0}", LETTERS, "Send", "void", "string"),
    )


def ruleset(*more, name="Loan approval", number="1.0"):
    link = WORDS.link
    income = APPLICANT("Income", "decimal", link=link("Income"))
    least = b.el("constant", *link("LeastIncome"), b.literal(30000))
    return b.ruleset(
        [APPLICANT, DECISION, LETTERS],
        b.rule(
            "Approve",
            b.compare(income, "greater than or equal to", least),
            DECISION("Status", "string", "Approved", link=link("SetStatus")),
            b.control("update", DECISION),
            priority=1,
        ),
        b.rule(
            "Tell",
            b.compare(DECISION("Status", "string", link=link("Status")), "equal", "Approved"),
            LETTERS("Send", "Welcome", link=link("Send")),
        ),
        *more,
        name=name,
        number=number,
    )


PUZZLE = b.rule("Puzzle", b.ALWAYS, b.el("teleport"))

WORDS = """\
VOCABULARY "Lending"

CONST LeastIncome = 30000 PHRASE "the least income"
CONST Statuses = ["New", "Approved", "Declined"]
CONST WorkingAge = BETWEEN 18 AND 67

FACT Applicant PHRASE "the applicant"
  Income: decimal PHRASE "the applicant's income"
  Age: integer OPTIONAL IN WorkingAge PHRASE "the applicant's age"
  Status: text IN Statuses PHRASE "the loan's status" SETTING "mark the loan as {0}"
"""
STRICTER = WORDS.replace("30000", "40000")
RENAMED = STRICTER.replace("  Income:", "  Salary:")
RULES = """\
USE "Lending" VERSION 1

RULE "Approve"
IF Applicant.Income >= LeastIncome
THEN Applicant.Status = "Approved"
"""
APPLICANT = {"Applicant": {"Income": 35000}}


def numbered(text, version):
    return text.replace('"Lending"', f'"Lending" VERSION {version}', 1)

from argparse import Namespace

from rulewright.database import bring_up_to_date, opened_database


def perform(options: Namespace) -> int:
    with opened_database():
        from composer.tokens import services

        bring_up_to_date()
        role = services.role_named(options.role)
        _, secret = services.issue(options.name, role, options.ruleset, options.note)
    print(secret)
    return 0

from tests.cli.conftest import rulewright

__all__ = ["rulewright"]

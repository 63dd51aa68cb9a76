"""Runs are written only by tracking.storage, and shown only through tracking.inspection."""

from tracking.models.policy import Policy
from tracking.models.runs import FiredRule, Outcome, Record, Run, rule_key
from tracking.models.tallies import RuleTally, RunTally

__all__ = ["FiredRule", "Outcome", "Policy", "Record", "RuleTally", "Run", "RunTally", "rule_key"]

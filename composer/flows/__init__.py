"""Flows as people write them. Their versions, approval and history are those of rulesets."""

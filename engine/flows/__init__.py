"""Flows: state machines in CloudFlow's dialect. Reading, checking and stepping need no database."""

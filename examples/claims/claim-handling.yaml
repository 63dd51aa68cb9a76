Type: StateMachine
SpecVersion: v1
Name: Claim handling
Description: Rules triage a claim. A simple one is paid at once, and any other waits for a handler's approval.
StartAt: Triage
States:
  - Type: Task
    Name: Triage
    Action: Rules:Execute
    Parameters:
      ruleset: claims
      facts.$: $Input
    GlobalConstructor:
      claim.$: $Input.Claim
      payout.$: $Output.values.Payout
      decidedBy: the rules
    OutputConstructor:
      route.$: $Output.values.Route
      concerns.$: $Output.values.Concerns
      reasons.$: $Output.values.Refusals
    Next: Which route?

  - Type: Choice
    Name: Which route?
    Branches:
      - Condition: $Input.route == "pay"
        Next: Pay
      - Condition: $Input.route == "ask"
        Next: Ask a handler
    Default: Refuse

  # Waits until someone answers on the execution's page or through the API. After three days it chases them.
  - Type: Task
    Name: Ask a handler
    Action: Person:Ask
    Timeout: 259200
    Parameters:
      question.$: format("Pay {} for claim {}?", $Global.payout, $Global.claim.Reference)
      choices: [Approve, Decline]
      details:
        Concerns.$: $Input.concerns
        Claim.$: $Global.claim
    GlobalConstructor:
      decidedBy: a handler
    OutputConstructor:
      answer.$: $Output.answer
      reasons.$: $Input.concerns
    Catch:
      - Errors: [FnF.TaskTimeout]
        Next: Chase the handler
    Next: Approved?

  - Type: Task
    Name: Chase the handler
    Action: Log:Write
    Parameters:
      message.$: format("Claim {} is still waiting.", $Global.claim.Reference)
    OutputConstructor.$: $Input
    Next: Ask a handler

  - Type: Choice
    Name: Approved?
    Branches:
      - Condition: $Input.answer == "Approve"
        Next: Pay
    Default: Refuse

  # An insurer would call its payment service here, with HTTP:Request.
  - Type: Task
    Name: Pay
    Action: Log:Write
    Parameters:
      message.$: format("Pay {} for claim {}.", $Global.payout, $Global.claim.Reference)
    OutputConstructor:
      decision: paid
      payout.$: $Global.payout
      decidedBy.$: $Global.decidedBy
    End: true

  - Type: Succeed
    Name: Refuse
    OutputConstructor:
      decision: refused
      reasons.$: $Input.reasons
      decidedBy.$: $Global.decidedBy

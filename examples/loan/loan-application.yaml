Type: StateMachine
SpecVersion: v1
Name: Loan application
Description: The loan rules screen an application, a person has the last word, and the applicant is told.
StartAt: Remember the applicant
States:
  # Globals outlive the data that one state hands to the next.
  - Type: Pass
    Name: Remember the applicant
    GlobalConstructor:
      applicant.$: $Input.applicant
      amount.$: $Input.amount
      decision: declined
    Next: Run the loan rules

  - Type: Task
    Name: Run the loan rules
    Action: Rules:Execute
    Parameters:
      ruleset: loan
      facts.$: $Input.documents
    OutputConstructor:
      fired.$: $Output.fired
    Next: Did the rules approve?

  - Type: Choice
    Name: Did the rules approve?
    Branches:
      - Condition: '"Evaluate credit rating" in $Input.fired'
        Next: Ask an underwriter
    Default: Tell the applicant

  # Waits, for up to a week, until someone answers on the execution's page or through the API.
  - Type: Task
    Name: Ask an underwriter
    Action: Person:Ask
    TaskMode: WaitForCustomCallback
    Timeout: 604800
    Parameters:
      question.$: format("Lend {} to {}?", $Global.amount, $Global.applicant)
      choices: [Approve, Decline]
    Catch:
      - Errors: [FnF.TaskTimeout]
        Next: Tell the applicant
    Next: Did they approve?

  - Type: Choice
    Name: Did they approve?
    Branches:
      - Condition: $Input.answer == "Approve"
        Next: Record the approval
    Default: Tell the applicant

  - Type: Pass
    Name: Record the approval
    GlobalConstructor:
      decision: approved
    Next: Tell the applicant

  # A lender would use HTTP:Request here, or a function that sends mail.
  - Type: Task
    Name: Tell the applicant
    Action: Log:Write
    Parameters:
      message.$: format("Dear {}, your loan of {} is {}.", $Global.applicant, $Global.amount, $Global.decision)
    End: true

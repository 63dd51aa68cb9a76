tests:
- name: The first run
  recorded: true
  now: '2027-01-05T09:56:00.822858Z'
  facts:
  - |-
    <Application>
      <Name>Applicant A</Name>
      <SSN>000-12-3456</SSN>
      <Income>40000</Income>
    </Application>
  - |-
    <Property>
      <Price>225000</Price>
    </Property>
  expect:
    values:
      Application.Approved: true
      COUNT(CreditRating): 1
      CreditRating.SSN: '000-12-3456'
      CreditRating.Value: 750
    fired:
    - Evaluate income
    - Evaluate credit rating
    calls:
    - SendApprovalLetter("Applicant A")

tests:
- name: An applicant whose income is under a fifth of the price is approved
  facts:
  - |-
    <Application>
      <Name>Applicant A</Name>
      <SSN>000-12-3456</SSN>
      <Income>40000</Income>
    </Application>
  - <Property><Price>225000</Price></Property>
  expect:
    values:
      Application.Approved: true
      CreditRating.Value: 750
    fired: [Evaluate income, Evaluate credit rating]
    calls:
    - SendApprovalLetter("Applicant A")

- name: At exactly a fifth, no rating is made
  facts:
  - |-
    <Application>
      <Name>Applicant B</Name>
      <SSN>000-65-4321</SSN>
      <Income>45000</Income>
    </Application>
  - <Property><Price>225000</Price></Property>
  expect:
    values:
      Application.Approved: false
      COUNT(CreditRating): 0
    calls: []

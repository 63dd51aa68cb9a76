tests:
- name: A small claim is paid at once, less the excess
  facts:
  - Policy: {Start: 2026-01-01, End: 2026-12-31, Cover: comprehensive, Excess: 100, Limit: 15000}
    Claim: {Kind: glass, Amount: 480, Happened: 2026-04-11, Reported: 2026-04-12}
  expect:
    values: {Route: pay, Payout: 380, Concerns: []}

- name: The limit caps a payout, and a handler sees every concern
  facts:
  - Policy: {Start: 2026-01-01, End: 2026-12-31, Cover: comprehensive, Excess: 250, Limit: 15000, EarlierClaims: 2}
    Claim: {Kind: theft, Amount: 19000, Happened: 2026-01-09, Reported: 2026-03-01}
  expect:
    values: {Route: ask, Payout: 14750}
    fired: [Large payout, Reported late, New policy, Theft not reported to the police, Frequent claims]

- name: A refusal gives every reason
  facts:
  - Policy: {Start: 2025-01-01, End: 2025-12-31, Cover: third party, Excess: 250, Limit: 15000}
    Claim: {Kind: glass, Amount: 200, Happened: 2026-01-02, Reported: 2026-01-02}
  expect:
    values:
      Route: refuse
      Refusals: [The policy was not in force, The policy covers only liability, The amount is within the excess]

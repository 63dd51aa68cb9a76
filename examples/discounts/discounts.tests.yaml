tests:
- name: A loyal customer gets the best discount alone
  facts: {Total: 249.90, Tier: gold}
  expect:
    values: {Discount: 0.15, Payable: 212.42}
    not_fired: [Large basket]

- name: A basket of exactly 200 is large
  facts: {Total: 200}
  expect:
    values: {Payable: 180}

- name: A basket just under 200 is not
  facts: {Total: 199.99}
  expect:
    values: {Payable: 199.99}
    fired: [No discount]

tests:
- name: An invoice is paid though its VAT is a cent out
  facts:
  - |-
    <Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2"
        xmlns:cac="urn:oasis:names:specification:ubl:schema:xsd:CommonAggregateComponents-2"
        xmlns:cbc="urn:oasis:names:specification:ubl:schema:xsd:CommonBasicComponents-2">
      <cbc:ID>INV-1</cbc:ID>
      <cbc:IssueDate>2026-03-02</cbc:IssueDate>
      <cbc:DueDate>2026-04-01</cbc:DueDate>
      <cbc:DocumentCurrencyCode>EUR</cbc:DocumentCurrencyCode>
      <cac:AccountingSupplierParty><cac:Party>
        <cac:PartyTaxScheme><cbc:CompanyID>DE000000001</cbc:CompanyID></cac:PartyTaxScheme>
      </cac:Party></cac:AccountingSupplierParty>
      <cac:TaxTotal><cbc:TaxAmount>15.59</cbc:TaxAmount></cac:TaxTotal>
      <cac:LegalMonetaryTotal>
        <cbc:LineExtensionAmount>82.00</cbc:LineExtensionAmount><cbc:PayableAmount>97.59</cbc:PayableAmount>
      </cac:LegalMonetaryTotal>
      <cac:InvoiceLine>
        <cbc:ID>1</cbc:ID><cbc:InvoicedQuantity>10</cbc:InvoicedQuantity>
        <cbc:LineExtensionAmount>82.00</cbc:LineExtensionAmount>
        <cac:Item><cac:ClassifiedTaxCategory><cbc:Percent>19</cbc:Percent></cac:ClassifiedTaxCategory></cac:Item>
        <cac:Price><cbc:PriceAmount>8.20</cbc:PriceAmount></cac:Price>
      </cac:InvoiceLine>
    </Invoice>
  expect:
    values: {Decision: pay, Problems: []}
    calls: []

- name: An invoice in another currency is reviewed
  facts:
  - |-
    <Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2"
        xmlns:cac="urn:oasis:names:specification:ubl:schema:xsd:CommonAggregateComponents-2"
        xmlns:cbc="urn:oasis:names:specification:ubl:schema:xsd:CommonBasicComponents-2">
      <cbc:ID>INV-2</cbc:ID>
      <cbc:IssueDate>2026-03-02</cbc:IssueDate>
      <cbc:DueDate>2026-04-01</cbc:DueDate>
      <cbc:DocumentCurrencyCode>CHF</cbc:DocumentCurrencyCode>
      <cac:LegalMonetaryTotal>
        <cbc:LineExtensionAmount>90.00</cbc:LineExtensionAmount><cbc:PayableAmount>90.00</cbc:PayableAmount>
      </cac:LegalMonetaryTotal>
      <cac:InvoiceLine>
        <cbc:ID>1</cbc:ID><cbc:InvoicedQuantity>1.5</cbc:InvoicedQuantity>
        <cbc:LineExtensionAmount>90.00</cbc:LineExtensionAmount>
        <cac:Price><cbc:PriceAmount>60.00</cbc:PriceAmount></cac:Price>
      </cac:InvoiceLine>
    </Invoice>
  expect:
    values: {Decision: review}

- name: The supplier is told of every mistake at once
  facts:
  - |-
    <Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2"
        xmlns:cac="urn:oasis:names:specification:ubl:schema:xsd:CommonAggregateComponents-2"
        xmlns:cbc="urn:oasis:names:specification:ubl:schema:xsd:CommonBasicComponents-2">
      <cbc:ID>INV-3</cbc:ID>
      <cbc:IssueDate>2026-03-02</cbc:IssueDate>
      <cbc:DueDate>2026-03-09</cbc:DueDate>
      <cbc:DocumentCurrencyCode>EUR</cbc:DocumentCurrencyCode>
      <cac:TaxTotal><cbc:TaxAmount>70.00</cbc:TaxAmount></cac:TaxTotal>
      <cac:LegalMonetaryTotal>
        <cbc:LineExtensionAmount>400.00</cbc:LineExtensionAmount><cbc:PayableAmount>480.00</cbc:PayableAmount>
      </cac:LegalMonetaryTotal>
      <cac:InvoiceLine>
        <cbc:ID>1</cbc:ID><cbc:InvoicedQuantity>40</cbc:InvoicedQuantity>
        <cbc:LineExtensionAmount>382.00</cbc:LineExtensionAmount>
        <cac:Item><cac:ClassifiedTaxCategory><cbc:Percent>19</cbc:Percent></cac:ClassifiedTaxCategory></cac:Item>
        <cac:Price><cbc:PriceAmount>8.20</cbc:PriceAmount></cac:Price>
      </cac:InvoiceLine>
      <cac:InvoiceLine>
        <cbc:ID>1</cbc:ID><cbc:InvoicedQuantity>2</cbc:InvoicedQuantity>
        <cbc:LineExtensionAmount>60.00</cbc:LineExtensionAmount>
        <cac:Item><cac:ClassifiedTaxCategory><cbc:Percent>16</cbc:Percent></cac:ClassifiedTaxCategory></cac:Item>
        <cac:Price><cbc:PriceAmount>30.00</cbc:PriceAmount></cac:Price>
      </cac:InvoiceLine>
    </Invoice>
  expect:
    values:
      Decision: return
      Problems:
      - Line 1 should come to 328.00
      - Line 1 has an unknown VAT rate
      - Two lines have the number 1
      - The lines add up to 442.00
      - The VAT should be 82.18
      - The amount payable should be 470.00
      - VAT is charged without a valid VAT number
      - An invoice over 250 needs an order number
      - We need 14 days to pay
    calls: [WriteToSupplier]

- name: An invoice with no lines is returned
  facts:
  - |-
    <Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2"
        xmlns:cac="urn:oasis:names:specification:ubl:schema:xsd:CommonAggregateComponents-2"
        xmlns:cbc="urn:oasis:names:specification:ubl:schema:xsd:CommonBasicComponents-2">
      <cbc:ID>INV-4</cbc:ID>
      <cbc:IssueDate>2026-03-02</cbc:IssueDate>
      <cbc:DueDate>2026-04-01</cbc:DueDate>
      <cbc:DocumentCurrencyCode>EUR</cbc:DocumentCurrencyCode>
      <cac:LegalMonetaryTotal>
        <cbc:LineExtensionAmount>0</cbc:LineExtensionAmount><cbc:PayableAmount>0</cbc:PayableAmount>
      </cac:LegalMonetaryTotal>
    </Invoice>
  expect:
    values: {Decision: return, Problems: [The invoice has no lines]}

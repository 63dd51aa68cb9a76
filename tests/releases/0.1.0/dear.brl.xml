<?xml version="1.0" encoding="utf-8"?>
<brl xmlns="http://schemas.microsoft.com/businessruleslanguage/2002">
  <ruleset name="dear">
    <version major="1" minor="0" description="" modifiedby="Rulewright" date="2027-01-05T09:56:32.215010+00:00"/>
    <configuration/>
    <bindings>
      <xmldocument ref="Property" doctype="Property" instances="16" selectivity="1" instance="0">
        <selector>/*[local-name()='Property']</selector>
        <selectoralias>/Property</selectoralias>
        <schema>Property.xsd</schema>
      </xmldocument>
    </bindings>
    <rule name="Dear" priority="0" active="true">
      <if>
        <compare operator="greater than">
          <vocabularylink uri="3f0e9bcc-6212-4e6a-853c-e517f157a626" element="b276a0f4-12d9-4380-b242-135bbfc5e287"/>
          <lhs>
            <function>
              <xmldocumentmember xmldocumentref="Property" type="decimal" sideeffects="false">
                <field>*[local-name()='Price']</field>
                <fieldalias>Price</fieldalias>
              </xmldocumentmember>
            </function>
          </lhs>
          <rhs>
            <constant>
              <decimal>200000</decimal>
            </constant>
          </rhs>
        </compare>
      </if>
      <then>
        <function>
          <xmldocumentmember xmldocumentref="Property" type="string" sideeffects="true">
            <field>*[local-name()='Band']</field>
            <fieldalias>Band</fieldalias>
            <argument>
              <constant>
                <string>dear</string>
              </constant>
            </argument>
          </xmldocumentmember>
        </function>
      </then>
    </rule>
  </ruleset>
</brl>
